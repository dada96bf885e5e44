#include "core/classfile/verification/type_checking.h"

#include <algorithm>

#include "core/classfile/verification/type_flow.h"

namespace demi::verification {
namespace {

// The first of each range of frame types.
constexpr uint8_t kSameLocalsOneOperand = 64;
constexpr uint8_t kReservedFrame = 128;
constexpr uint8_t kSameLocalsOneOperandExtended = 247;
constexpr uint8_t kSameExtended = 251;  // below it frames drop locals, and above it they add some
constexpr uint8_t kFullFrame = 255;

[[noreturn]] void throwBadStackMap(std::string_view problem) {
  throwFormatError("StackMapTable format error: {}", problem);
}
void throwShortStackMap() { throwBadStackMap("access beyond the end of attribute"); }

// Expands a StackMapTable. A frame that keeps or drops locals shares them with the one before.
class StackMapReader {
 public:
  StackMapReader(MethodContext& context, Bytes starts, Bytes table)
      : context_(context), starts_(starts), in_(table, throwShortStackMap) {}

  std::vector<const KeptFrame*> read(std::span<const ValueType> entryLocals) {
    std::vector<const KeptFrame*> frames(context_.code.bytecode.size());
    setLocals(context_.keep(entryLocals));
    uint32_t next = 0;
    for (uint16_t left = in_.u2(); left > 0; --left) {
      const uint32_t bci = next + readFrame();
      if (bci >= frames.size() || starts_[bci] == 0) context_.fail("StackMapTable error: bad offset");
      frames[bci] = context_.keep(frame_);
      next = bci + 1;
    }
    if (in_.left() != 0) throwBadStackMap("wrong attribute size");
    return frames;
  }

 private:
  // Returns the distance from the frame before.
  uint32_t readFrame() {
    const uint8_t type = in_.u1();
    if (type >= kReservedFrame && type < kSameLocalsOneOperandExtended)
      throwBadStackMap("reserved frame type");
    const uint32_t distance = type < kReservedFrame ? type % kSameLocalsOneOperand : in_.u2();
    uint32_t operands = 0;
    if (type == kFullFrame) {
      setLocals(readTypes({}, in_.u2(), context_.code.maxLocals));
      operands = in_.u2();
    } else if (type > kSameExtended) {
      setLocals(readTypes(frame_.locals, type - kSameExtended, context_.code.maxLocals));
    } else if (type > kSameLocalsOneOperandExtended) {
      dropLocals(kSameExtended - type);
    } else if (type >= kSameLocalsOneOperand) {
      operands = 1;
    }
    frame_.stack = readTypes({}, operands, context_.code.maxStack);
    // Paths may disagree on what such an operand is, which neither the collector nor the compiler allows.
    if (std::ranges::count(frame_.stack, kTop) != std::ranges::count_if(frame_.stack, &ValueType::isWide)) {
      context_.fail("StackMapTable error: an operand has the type top");
    }
    return distance;
  }

  void setLocals(std::span<ValueType> locals) {
    context_.budget.spend(locals.size());
    frame_.locals = locals;
    frame_.isThisUninitialized = std::ranges::find(locals, kUninitializedThis) != locals.end();
  }

  void dropLocals(uint32_t count) {
    if (count == 0) return;
    size_t size = frame_.locals.size();
    for (; count > 0; --count) {
      if (size == 0) throwBadStackMap("bad chop");
      size -= size > 1 && frame_.locals[size - 2].isWide() ? 2 : 1;
    }
    setLocals(frame_.locals.first(size));
  }

  std::span<ValueType> readTypes(std::span<const ValueType> first, uint32_t count, uint32_t limit) {
    slots_.assign(first.begin(), first.end());
    for (; count > 0; --count) appendType(slots_, readType());
    if (slots_.size() > limit) throwBadStackMap("bad type array size");
    return context_.keep(slots_);
  }

  ValueType readType() {
    const ValueType::Kind kind{in_.u1()};
    if (kind > ValueType::Kind::Uninitialized) throwBadStackMap("bad verification type");
    if (kind < ValueType::Kind::Object) return ValueType(kind);
    const uint16_t operand = in_.u2();
    if (kind == ValueType::Kind::Object) {
      if (context_.pool.tag(operand) != ConstantTag::Class) throwBadStackMap("bad class index");
      return context_.types.classAt(operand);
    }
    const Bytes code = context_.code.bytecode;
    if (operand >= code.size() || starts_[operand] == 0 || Bytecode{code[operand]} != Bytecode::New) {
      throwBadStackMap("bad offset for Uninitialized");
    }
    return ValueType(kind, operand);
  }

  MethodContext& context_;
  Bytes starts_;
  ByteReader in_;
  KeptFrame frame_;
  std::vector<ValueType> slots_;
};

class TypeChecker final : TypeFlow {
 public:
  TypeChecker(MethodContext& method, Bytes starts) : TypeFlow(method) {
    if (const std::optional table = method.code.attributes.find(method.pool, "StackMapTable")) {
      if (!table->empty()) maps_ = StackMapReader(method, starts, *table).read(frame().locals);
    }
  }

  void run() {
    MethodContext& method = context();
    bool isReached = true;
    for (uint32_t bci = 0; bci < method.code.bytecode.size(); bci = method.instruction().next()) {
      method.bci = bci;
      if (const KeptFrame* map = mapAt(bci)) {
        if (isReached) match(*map, frame().stack, "Instruction type does not match stack map");
        resumeFrom(*map);
      } else if (!isReached) {
        method.fail("Expecting a stack map frame");
      }
      isReached = step();
    }
    if (isReached) method.fail("Control flow falls through code end");
  }

 private:
  const KeptFrame* mapAt(uint32_t bci) const { return maps_.empty() ? nullptr : maps_[bci]; }

  void flowTo(uint32_t target, std::span<const ValueType> stack) override {
    const KeptFrame* map = mapAt(target);
    if (map == nullptr) context().fail(fmt::format("Expecting a stackmap frame at branch target {}", target));
    match(*map, stack, "Inconsistent stackmap frames at branch target {}", target);
  }

  // `problem` is a format, which may take `target`.
  void match(const KeptFrame& map, std::span<const ValueType> stack, const char* problem,
             uint32_t target = 0) {
    context().budget.spend(1 + map.locals.size() + map.stack.size());
    std::string reason;
    if (stack.size() != map.stack.size()) {
      reason = "Current frame's stack size doesn't match stackmap.";
    } else if (frame().isThisUninitialized && !map.isThisUninitialized) {
      reason = "Current frame's flags are not assignable to stack map frame's.";
    } else {
      reason = mismatch("locals", frame().locals, map.locals);
      if (reason.empty()) reason = mismatch("stack", stack, map.stack);
    }
    if (!reason.empty()) context().fail(fmt::format(fmt::runtime(problem), target), reason);
  }

  std::string mismatch(std::string_view part, std::span<const ValueType> actual,
                       std::span<const ValueType> declared) const {
    TypeSystem& types = context().types;
    for (size_t i = 0; i < declared.size(); ++i) {
      const ValueType type = i < actual.size() ? actual[i] : kTop;
      if (type == declared[i] || types.isAssignable(type, declared[i])) continue;
      return fmt::format("Type {0} (current frame, {1}[{2}]) is not assignable to {3} (stack map, {1}[{2}])",
                         types.describe(type), part, i, types.describe(declared[i]));
    }
    return {};
  }

  std::vector<const KeptFrame*> maps_;  // by bci, or empty if there are none
};

}  // namespace

void checkTypes(MethodContext& context, Bytes starts) { TypeChecker(context, starts).run(); }

}  // namespace demi::verification
