// Which calls are worth inlining. Calls are met depth first, so the bar rises as the graph grows, which
// keeps room for the hot ones further on.

#include "compiler/frontend/parsing.h"
#include "compiler/limits.h"
#include "core/base/flags.h"
#include "core/model/profile.h"

namespace demi {

bool isTrivial(Method& method) {
  constexpr size_t kTrivialSize = 12;
  if (!method.hasBytecode() || method.access.isSynchronized()) return false;
  const Code& code = method.body().code;
  if (code.bytecode.size() > kTrivialSize || !code.handlers.empty()) return false;
  for (uint32_t bci = 0; bci < code.bytecode.size();) {
    const Instruction instruction(code.bytecode, bci);
    const BytecodeRole role = instruction.info().role;
    const Bytecode bytecode = instruction.bytecode();
    if (instruction.info().format >= OperandFormat::Branch || role == BytecodeRole::Invokes ||
        bytecode == Bytecode::Checkcast || bytecode == Bytecode::Instanceof ||
        bytecode == Bytecode::Aastore) {
      return false;
    }
    bci = instruction.next();
  }
  return true;
}

namespace ir {
namespace {

// In nodes made so far.
constexpr uint32_t kRoomForHotCalls = 5'000;
constexpr uint32_t kRoomForSmallMethods = 7'000;
constexpr uint32_t kRoomForForcedCalls = 20'000;
// A method whose own optimized code is larger than this gains little by being inlined.
constexpr uint32_t kLargeWhenCompiled = 400;
constexpr uint32_t kDeepestForcedCall = 48;
constexpr size_t kLargestForcedCall = 2'000;
// For each call of the root method.
constexpr float kHotFrequency = 0.1F;
constexpr float kColdFrequency = 0.002F;

InliningVerdict accept(const char* reason) { return {.inlines = true, .reason = reason}; }
InliningVerdict refuse(const char* reason) { return {.inlines = false, .reason = reason}; }

InliningVerdict judgeByProfile(const ParserFrame& at, Method& callee) {
  const Flags& flags = at.compilation.flags;
  MethodBody& body = callee.body();
  const auto size = static_cast<int64_t>(body.code.bytecode.size());
  const uint32_t nodes = at.emit.graph.nodeCount();
  const MethodProfile* profile = body.profile.get();
  if (body.invocations.count.get() == 0 && body.quickened.get() == nullptr) return refuse("never executed");
  if (at.frequency < kColdFrequency) return refuse("call site is cold");
  if (profile != nullptr && profile->optimizedSize.get() > kLargeWhenCompiled)
    return refuse("already compiled into a big method");
  if (size <= flags.MaxInlineSize)
    return nodes < kRoomForSmallMethods ? accept("small") : refuse("caller is too big");
  if (size > flags.FreqInlineSize) return refuse("too big");
  const float fullness = static_cast<float>(nodes) / kRoomForHotCalls;
  if (fullness > 1) return refuse("caller is too big");
  return at.frequency >= kHotFrequency + (fullness * fullness) ? accept("hot")
                                                               : refuse("too big for a call that is not hot");
}

}  // namespace

InliningVerdict judgeInlining(const ParserFrame& at, Method& callee) {
  const Compilation& compilation = at.compilation;
  if (!compilation.flags.Inline) return refuse("inlining is off");
  if (!callee.hasBytecode() || !callee.holder->isLinked() || callee.body().nativeFunction.get() != nullptr)
    return refuse("no bytecode");
  if (callee.body().hasUnbalancedLocks) return refuse("unbalanced locks");
  const Code& code = callee.body().code;
  if (at.emit.graph.nodeCount() > kRoomForForcedCalls) return refuse("caller is too big");
  if (code.bytecode.size() > kLargestForcedCall ||
      size_t{code.maxLocals} + code.maxStack > kMaxFrameSlots / 8)
    return refuse("too big");
  if (!compilation.isOptimizing() && !isTrivial(callee)) return refuse("not trivial");
  if (compilation.jdk.has(MethodTrait::NeverInlined, callee)) return refuse("forbidden by annotation");
  if (!compilation.host.mayInline(callee)) return refuse("disallowed by CompileCommand");
  if (isTrivial(callee)) return accept("trivial");

  const uint32_t depth = at.depth;
  uint32_t ordinaryDepth = 0;
  uint32_t recursion = 0;
  for (const ParserFrame* outer = &at; outer != nullptr; outer = outer->caller) {
    if (!compilation.jdk.implementsHandles(outer->holder.name)) ++ordinaryDepth;
    if (&outer->method == &callee) ++recursion;
  }
  if (compilation.jdk.has(MethodTrait::AlwaysInlined, callee))
    return depth < kDeepestForcedCall ? accept("forced by annotation") : refuse("too deep");
  if (ordinaryDepth > compilation.flags.MaxInlineLevel || depth >= kDeepestForcedCall)
    return refuse("too deep");
  return recursion > 1 ? refuse("recursive") : judgeByProfile(at, callee);
}

}  // namespace ir
}  // namespace demi
