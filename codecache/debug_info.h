#pragma once

#include <optional>
#include <vector>

#include "codecache/dependency.h"
#include "core/base/function_ref.h"
#include "core/base/unsigned5.h"
#include "core/classfile/descriptor.h"

// Debug info is the only record of a compiled frame. Each call that may reach a safepoint is a *site*, found
// by its return address. A site has an oop map, perhaps a landing pad, and a chain of *scopes*: one for each
// inlined activation, innermost first, saying where the interpreter's locals and operands are to be found.
namespace demi {

// Where a value is at a site. A word is 8 bytes, and a 32-bit value lies in its low half.
struct Location {
  enum class Kind : uint8_t {
    Dead,      // reads as zero; also stands for the second slot of a long or double
    Stack,     // `value` words above the frame's stack pointer; incoming arguments lie beyond the frame
    Register,  // word `value` of the saved register block, so not at a Java call
    Constant,  // `value` itself: an int sign-extended, or the bits of a long, float or double
    Oop,       // entry `value` of the nmethod's oops
    Object,    // entry `value` of the site's eliminated objects
  };

  Kind kind = Kind::Dead;
  int64_t value = 0;

  static constexpr Location onStack(uint32_t word) { return {.kind = Kind::Stack, .value = word}; }
  static constexpr Location inRegister(uint32_t word) { return {.kind = Kind::Register, .value = word}; }
  static constexpr Location oop(uint32_t index) { return {.kind = Kind::Oop, .value = index}; }
  static constexpr Location constant(int64_t bits) {
    return bits == 0 ? Location{} : Location{.kind = Kind::Constant, .value = bits};
  }

  bool operator==(const Location&) const = default;
};

// A field or element of an eliminated object.
struct ObjectPart {
  // Two offsets within the header stand for what is no field.
  static constexpr uint32_t kLockDepth = 0;  // how many times the thread has locked it
  static constexpr uint32_t kBoxCache = 4;   // a box's last part: the array in which valueOf looks first

  uint32_t offset = 0;
  JavaType type = JavaType::Int;
  Location value;

  bool operator==(const ObjectPart&) const = default;
};

// An object that compiled code never allocated, and that deoptimization must. What no part names is zero.
struct EliminatedObject {
  Class* type = nullptr;
  int32_t length = 0;  // of an array
  std::vector<ObjectPart> parts;
};

// How the interpreter goes on from a scope, once the site's call has returned.
enum class Resume : uint8_t {
  // With the instruction after `bci`, whose operands are gone. If that is an invoke, its result is pushed.
  // Every scope but the innermost is of this kind.
  After,
  Reexecute,  // with the instruction at `bci`
  // From the start: the locals are the arguments, no lock has been taken and no handler applies yet.
  Entry,
};

// Names a scope within one nmethod.
enum class ScopeId : uint64_t { None = 0 };

struct Scope {
  ScopeId caller = ScopeId::None;
  Method* method = nullptr;
  uint32_t bci = 0;
  Resume resume = Resume::After;
};

// One entry for each of the interpreter's slots. Dead locals at the end are left out.
struct ScopeValues {
  std::vector<Location> locals;
  std::vector<Location> stack;
};

struct Site {
  uint32_t pc = 0;  // the return address, as an offset from the first instruction
  ScopeId scope = ScopeId::None;
  uint32_t landingPad = 0;  // the offset at which an exception from this call continues; 0 for none
  uint32_t trap = 0;        // of an uncommon trap: its request, which is then not in the instructions
  // The recorder fills in these two.
  uint32_t oopMap = 0;
  uint32_t objects = 0;
};

// A class or method that an nmethod mentions.
class Metadata {
 public:
  explicit Metadata(Method& method) : bits_(reinterpret_cast<uintptr_t>(&method)) {}
  explicit Metadata(Class& type) : bits_(reinterpret_cast<uintptr_t>(&type) | kClassTag) {}

  Method* method() const;  // nullptr for a class
  Class& type() const;     // the holder, for a method
  uintptr_t bits() const { return bits_; }

 private:
  static constexpr uintptr_t kClassTag = 1;
  uintptr_t bits_;
};

// Decodes an nmethod's sections in place.
class DebugInfo {
 public:
  // Where the parts of the `data` and `pcs` sections begin.
  struct Layout {
    uint32_t oopMaps = 0;       // in data, after the scopes
    uint32_t dependencies = 0;  // in data, after the oop maps
    uint32_t sites = 0;         // in pcs, after the sparse index
  };

  DebugInfo(Bytes data, Bytes pcs, std::span<const Metadata> metadata, Layout layout)
      : data_(data), pcs_(pcs), metadata_(metadata), layout_(layout) {}

  // As they are stored, and without the index.
  struct Streams {
    Bytes scopes;
    Bytes pcs;
    Bytes oopMaps;
    Bytes dependencies;
  };
  Streams streams() const;

  std::optional<Site> siteAt(uint32_t pc) const;
  void forEachSite(FunctionRef<void(const Site&)> visit) const;

  Scope scope(ScopeId id) const;
  // Of each of its scopes, outermost first. This decodes the earlier sites of its group too.
  std::vector<ScopeValues> values(const Site& site) const;
  // An object's parts name only earlier ones.
  std::vector<EliminatedObject> objects(const Site& site) const;
  // Each stack word and register that holds a reference, once.
  void forEachReference(const Site& site, FunctionRef<void(Location)> visit) const;
  void forEachDependency(FunctionRef<void(const Dependency&)> visit) const;

 private:
  Bytes data_;
  Bytes pcs_;
  std::span<const Metadata> metadata_;
  Layout layout_;
};

// Finished debug info, before it is copied into an nmethod.
struct EncodedDebugInfo {
  std::vector<uint8_t> data;
  std::vector<uint8_t> pcs;
  std::vector<Metadata> metadata;
  DebugInfo::Layout layout;
  uint32_t plainSize = 0;  // of data and pcs, without zero runs

  DebugInfo view() const { return {data, pcs, metadata, layout}; }
};

}  // namespace demi
