#pragma once

#include "codecache/debug_info.h"
#include "compiler/ir/lanes.h"
#include "compiler/ir/list.h"
#include "compiler/ir/memory_order.h"
#include "compiler/runtime_entries.h"
#include "core/model/deopt.h"
#include "core/model/object.h"

namespace demi {
struct EventCounter;
struct Field;
struct TypeProfile;
}  // namespace demi

namespace demi::ir {

struct Block;
struct Node;

// Two accesses can touch the same memory only if their alias classes are equal or one of them is Any,
// or one is RawData and the other is of elements.
enum class Alias : uint32_t {
  Any,
  Immutable,     // never written once it can be seen
  RawData,       // what Unsafe reaches outside the heap or in an array of primitives, at any type
  FirstElement,  // one class for each JavaType of array elements
  CurrentThread = FirstElement + 16,  // the word in a Thread that Thread.currentThread reads
  FirstField,
};

// The memory at base + (index << shift) + offset, where base and index are a node's first two inputs.
// The base is a Reference that is not null, an Address, or a Long for memory outside the heap. The index is
// an Int that is not negative, or a Long; where there is none, it is the constant 0.
struct Access {
  const Field* field;  // if it is one, for folding and printing
  int32_t offset;
  Alias alias;
  JavaType type;  // Boolean and Char load without sign
  uint8_t shift;  // 0 to 3
  MemoryOrder order;
  bool skipsBarrier;   // a store of a reference that the collector need not hear of
  bool mayBeReferent;  // of a java.lang.ref.Reference: a collector that is marking must hear of what is read
  uint8_t lanes;       // of a vector

  bool operator==(const Access&) const = default;
};

// A C function that reaches no safepoint and throws nothing.
struct LeafFunction {
  const void* address;
  const char* name;
};

// A Switch has them in ascending order of key.
struct SwitchArm {
  int32_t key;
  uint32_t successor;
};

// How deoptimization makes an object whose allocation was optimized away. Its other fields are zero.
struct ObjectLayout {
  struct Part {
    uint32_t offset;
    JavaType type;
  };

  Class* type;
  int32_t length;         // of an array
  std::span<Part> parts;  // one for each input
};

// What is known about a reference.
struct ReferenceFacts {
  Class* type = nullptr;  // if it is not null, it is an instance of this; nullptr if nothing is known
  bool isExact = false;   // and of no subclass
  bool isNonNull = false;

  bool operator==(const ReferenceFacts&) const = default;
};

// Bounds that an Int keeps to, wherever it is computed.
struct IntRange {
  int32_t min = INT32_MIN;
  int32_t max = INT32_MAX;

  bool isWithin(int32_t low, int32_t high) const { return low <= min && max <= high; }
};

// One interpreter frame, as deoptimization would rebuild it. States are shared between nodes.
struct FrameState {
  FrameState* caller = nullptr;  // the frame that this one is inlined into
  Method* method = nullptr;
  uint32_t bci = 0;
  Resume resume = Resume::Reexecute;
  uint32_t localCount = 0;  // dead ones at the end may be left out
  // The locals and then the operands, by slot: nullptr where dead, and after a long or a double.
  std::span<Node*> values;
  // The locals that the handler of an OutOfMemoryError here would need. Deoptimization throws one when it
  // cannot allocate an eliminated object, so none of these may be such.
  std::span<const uint16_t> neededByHandler;
  uint32_t lastWalk = 0;  // the StateWalker that saw it last

  std::span<Node*> locals() const { return values.first(localCount); }
  std::span<Node*> stack() const { return values.subspan(localCount); }
};

// An operation, and the value that it gives.
struct Node {
  Node() : access{} {}

  Op op = Op::Constant;
  Type type = Type::Void;
  ConditionCode condition = ConditionCode::Equal;
  bool isAnchor = false;   // of a Refine
  bool isPointer = false;  // of a Constant: it is the address of metadata, and so needs a relocation
  uint32_t id = 0;         // below Graph::nodeCount(), for tables on the side
  Block* block = nullptr;
  Node* previous = nullptr;
  Node* next = nullptr;
  List<Node*> inputs;
  FrameState* state = nullptr;
  // Nodes keep no list of their uses. One that has been replaced points here until the pass ends.
  Node* replacement = nullptr;
  ReferenceFacts facts;
  IntRange range;

  union {
    Access access;
    int64_t bits;       // of a Constant: an Int or a Float's bits are sign-extended
    const Ref* object;  // a stable root; equal objects have the same one
    const ObjectLayout* layout;
    Trap trap;
    Class* allocated;
    EventCounter* counter;
    TypeProfile* types;
    uint32_t* count;
    RuntimeEntry entry;
    LeafFunction function;
    std::span<SwitchArm> cases;
    Lanes lanes;
  };

  const OperationInfo& info() const { return infoOf(op); }
  bool has(Effects effects) const { return (info().effects & effects) != 0; }
  Node* input(size_t index) const { return inputs[index]; }

  bool isConstant() const { return op == Op::Constant; }
  bool isConstant(int64_t value) const { return isConstant() && bits == value; }
  // Whether it must stay even though nothing uses it.
  bool isNeeded() const {
    return has(kEffect | kEnds) || (op == Op::Load && access.order != MemoryOrder::Plain);
  }
};

}  // namespace demi::ir
