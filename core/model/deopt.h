#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

// Why compiled code gives up and leaves for the interpreter. Up to NegativeArraySize, the instruction is
// about to throw; the others are guesses that turned out wrong.
//   REASON(name, text)
#define DEMI_DEOPT_REASONS(REASON)                                                                         \
  REASON(NullCheck, "null_check")                                                                          \
  REASON(RangeCheck, "range_check")                                                                        \
  REASON(ClassCheck, "class_check")                                                                        \
  REASON(ArrayStoreCheck, "array_check")                                                                   \
  REASON(DivideByZero, "div0_check")                                                                       \
  REASON(NegativeArraySize, "negative_size")                                                               \
  REASON(Linkage, "linkage")              /* the interpreter will throw a LinkageError */                  \
  REASON(Unresolved, "unresolved")        /* or not linked, or its class not initialized */                \
  REASON(Unreached, "unreached")          /* the profile had never seen control get to this instruction */ \
  REASON(TypeProfile, "type_profile")     /* nor this class here */                                        \
  REASON(NullSeen, "null_seen")           /* nor null */                                                   \
  REASON(Intrinsic, "intrinsic")          /* arguments that the inline form of a method does not handle */ \
  REASON(LoopInvariant, "loop_invariant") /* a check that was moved ahead of this loop */                  \
  REASON(LoopRange, "loop_range")         /* a check of this loop's whole range */                         \
  REASON(LoopBranch, "loop_branch")       /* either, from a path that not every iteration takes */         \
  REASON(LoopLength, "loop_length")       /* this loop runs too long to go without a poll */

namespace demi {

#define DEMI_DEOPT_REASON_ENUMERATOR(name, text) name,
enum class DeoptReason : uint8_t { DEMI_DEOPT_REASONS(DEMI_DEOPT_REASON_ENUMERATOR) };
#undef DEMI_DEOPT_REASON_ENUMERATOR

#define DEMI_DEOPT_REASON_TEXT(name, text) std::string_view{text},
inline constexpr std::array kDeoptReasonNames{DEMI_DEOPT_REASONS(DEMI_DEOPT_REASON_TEXT)};
#undef DEMI_DEOPT_REASON_TEXT

constexpr std::string_view nameOf(DeoptReason reason) {
  return kDeoptReasonNames[std::to_underlying(reason)];
}

enum class DeoptAction : uint8_t {
  Interpret,   // just this activation; the code stays
  Invalidate,  // and the method is compiled anew
};

// An uncommon trap's request. The runtime notes the reason with MethodProfile::recordTrap, at the innermost
// scope's method and bci, and no later compilation makes the same guess there.
struct Trap {
  DeoptReason reason;
  DeoptAction action;

  // Never 0.
  constexpr uint32_t pack() const {
    return 1 + (std::to_underlying(reason) * 2U) + std::to_underlying(action);
  }
  static constexpr Trap unpack(uint32_t bits) {
    return {.reason = static_cast<DeoptReason>((bits - 1) / 2),
            .action = static_cast<DeoptAction>((bits - 1) % 2)};
  }
};

}  // namespace demi
