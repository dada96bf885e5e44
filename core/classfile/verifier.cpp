// The verifier. The interpreter, the compiler and the collector check no types, so what passes here is what
// keeps a class from reading an int as a reference or writing outside its frame.
//
// A method's structure is checked first, so that everything after may decode it freely. Then TypeFlow, the
// one description of what each instruction does to types, is driven in one of two ways: in a single pass
// against the stack maps, or, for old versions, to a fixed point.
//
// Inference differs from the specification's outline in two ways, each of which accepts more safe programs.
// Where two classes meet it keeps the set of both instead of their common superclass, so merging loads
// nothing, and a class is loaded only if a use depends on it. And it has no rules for subroutines: it checks
// the code after they have been inlined, which is also the code that runs.
//
// Both ways have cubic worst cases. A class gets a budget of steps in proportion to its size, and is refused
// when that runs out.
#include "core/classfile/verifier.h"

#include "core/classfile/verification/structure.h"
#include "core/classfile/verification/type_checking.h"
#include "core/classfile/verification/type_inference.h"

namespace demi {
namespace {

constexpr uint64_t kVerifierBaseSteps = uint64_t{1} << 26;
constexpr uint64_t kVerifierStepsPerCodeByte = 1024;

uint64_t verifierStepsFor(const ClassFile& file) {
  uint64_t steps = kVerifierBaseSteps;
  for (const MemberInfo& method : file.methods) {
    if (const std::optional code = method.attributes.find(file.pool, "Code")) {
      steps += kVerifierStepsPerCodeByte * code->size();
    }
  }
  return steps;
}

void verifyMethods(const ClassFile& file, ClassHierarchy& hierarchy, verification::Technique technique) {
  WorkBudget budget(verifierStepsFor(file), &hierarchy);
  verification::TypeSystem types(file, technique, hierarchy, budget);
  for (const MemberInfo& method : file.methods) {
    const std::optional code = method.attributes.find(file.pool, "Code");
    if (!code) continue;
    verification::MethodContext context(file, method, *code, types, budget);
    try {
      const std::vector<uint8_t> starts = checkStructure(context);
      technique == verification::Technique::StackMaps ? checkTypes(context, starts) : inferTypes(context);
    } catch (const LimitExceeded& limit) {
      context.fail(limit.what());
    }
  }
}

}  // namespace

void verifyClass(const ClassFile& file, ClassHierarchy& hierarchy) {
  using enum verification::Technique;
  if (file.majorVersion != versionOfJava(6)) {
    verifyMethods(file, hierarchy, file.majorVersion > versionOfJava(6) ? StackMaps : Inference);
    return;
  }
  // In this one version, stack maps may be missing or wrong.
  try {
    verifyMethods(file, hierarchy, StackMaps);
  } catch (const BadClassFile&) {
    verifyMethods(file, hierarchy, Inference);
  }
}

}  // namespace demi
