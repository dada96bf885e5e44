// Parses and verifies, and then does to an accepted class what the VM does without checking.
#include "core/base/arena.h"
#include "core/base/check.h"
#include "core/classfile/liveness.h"
#include "core/classfile/null_pointer_message.h"
#include "core/classfile/stack_effect.h"
#include "core/classfile/subroutines.h"
#include "core/classfile/verifier.h"
#include "tests/fuzz/targets.h"

namespace demi {
namespace {

// Its answers follow from the names, so the fuzzer can steer them.
class ArbitraryHierarchy final : public ClassHierarchy {
 public:
  bool isInterface(std::string_view name) override { return checked(name).ends_with('e'); }
  bool isSubclass(std::string_view name, std::string_view ancestor) override {
    return checked(name).size() + checked(ancestor).size() != 32;
  }
  bool hasSuperclassNamed(std::string_view name) override { return checked(name).starts_with('j'); }
  bool isProtectedInOtherPackage(MemberKind /*kind*/, std::string_view /*owner*/, std::string_view name,
                                 std::string_view /*descriptor*/) override {
    return name.starts_with('c');
  }

 private:
  static std::string_view checked(std::string_view name) {
    DEMI_CHECK(!name.empty() && name[0] != '[');
    return name;
  }
};

// What the interpreter relies on, worked out apart from the verifier: one depth at each instruction that can
// be reached, always within the frame. Returns those instructions.
std::vector<uint32_t> checkStackDepths(const Code& code, const ConstantPool& pool) {
  std::vector<std::optional<uint32_t>> depths(code.bytecode.size());
  std::vector<uint32_t> reached;
  const auto reach = [&](uint32_t bci, uint32_t depth) {
    DEMI_CHECK(bci < depths.size() && depth <= code.maxStack && depths[bci].value_or(depth) == depth);
    if (!std::exchange(depths[bci], depth)) reached.push_back(bci);
  };
  reach(0, 0);
  for (size_t done = 0; done < reached.size();) {
    const Instruction instruction(code.bytecode, reached[done++]);
    const StackEffect effect = stackEffectOf(instruction, pool);
    DEMI_CHECK(instruction.info().role != BytecodeRole::Subroutine &&
               effect.pops <= *depths[instruction.bci()]);
    DEMI_CHECK(!usesLocal(instruction) || instruction.local() < code.maxLocals);
    const uint32_t depth = *depths[instruction.bci()] - effect.pops + effect.pushes;
    instruction.forEachTarget([&](uint32_t target) { reach(target, depth); });
    if (instruction.info().fallsThrough()) reach(instruction.next(), depth);
    for (const ExceptionHandler& handler : code.handlers) {
      if (handler.covers(instruction.bci())) reach(handler.handler, 1);
    }
  }
  return reached;
}

void useMethod(const ClassFile& file, const MemberInfo& method, Arena& arena) {
  const std::optional attribute = method.attributes.find(file.pool, "Code");
  if (!attribute) return;
  const Code code = inlineSubroutines(decodeCode(*attribute, arena), file.majorVersion, arena);
  const std::vector reached = checkStackDepths(code, file.pool);
  const uint32_t sample = reached[reached.size() / 2];
  code.lineNumber(code.encodeLineTable(file.pool), sample);
  nullPointerMessage(file.pool, code, method.descriptor.view(), method.access.isStatic(), sample);

  // The collector takes each live reference local for a reference, so on entry it has to be an argument.
  const ControlFlow flow(code);
  const Liveness liveness(flow, JavaType::Reference);
  std::vector<bool> isReference(method.access.isStatic() ? 0 : 1, true);
  for (const std::string_view parameter : MethodDescriptor(method.descriptor.view())) {
    const JavaType type = typeOfDescriptor(parameter);
    isReference.insert(isReference.end(), slotsOf(type), type == JavaType::Reference);
  }
  for (uint32_t local = 0; local < code.maxLocals; ++local) {
    DEMI_CHECK(!liveness.atStartOf(0).contains(local) || (local < isReference.size() && isReference[local]));
  }
}

}  // namespace

void fuzzClassFile(Bytes input) {
  Arena arena;
  ClassFile file;
  try {
    file = parseClassFile(input, "Fuzzed", FormatChecks::All, arena);
    ArbitraryHierarchy hierarchy;
    verifyClass(file, hierarchy);
  } catch (const BadClassFile&) {
    return;
  }
  for (const MemberInfo& method : file.methods) useMethod(file, method, arena);
}

}  // namespace demi
