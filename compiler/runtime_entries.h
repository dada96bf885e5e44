#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What compiled code asks of the runtime. Each entry is called through a stub that saves every register. It
// takes the Thread and then the arguments below, each in a 64-bit word, and returns a word.
//
// An entry may reach a safepoint, and may throw. Only Java calls have landing pads, so the runtime then
// deoptimizes the calling frame, without invalidating its code, and the interpreter throws at the site's bci.
// A native wrapper's frame is simply unwound.
//   ENTRY(name, argument count)
// clang-format off
#define DEMI_RUNTIME_ENTRIES(ENTRY) \
  ENTRY(Poll, 0) \
  ENTRY(NewInstance, 1)    /* (Class*) -> Ref; the class is initialized */ \
  ENTRY(NewArray, 2)       /* (the array's Class*, int32 length, perhaps negative) -> Ref */ \
  ENTRY(NewMultiArray, 3)  /* (Class*, int32 dimensions, const Slot* lengths) -> Ref */ \
  ENTRY(MonitorEnter, 1)   /* (Ref) */ \
  ENTRY(MonitorExit, 1)    /* (Ref); unless it throws, it neither reaches a safepoint nor deoptimizes */ \
  /* (EventCounter*): one of the root method's two has reached notifyAt. For backEdges the site's bci is */ \
  /* the branch's target, and deoptimizing the frame there lets the interpreter enter better code. */ \
  ENTRY(CountEvent, 1) \
  ENTRY(Resolve, 1)        /* (ResolutionCell*) -> its value, for the instruction at the site */ \
  /* (DeoptReason, Ref, int32) -> Ref: makes, but does not throw, the exception of a failed check at the */ \
  /* site. The object is the array for RangeCheck and the culprit for ClassCheck and ArrayStoreCheck; the */ \
  /* int is the index for RangeCheck and the length for NegativeArraySize. */ \
  ENTRY(NewException, 3) \
  ENTRY(Rethrow, 1)        /* (Ref): throws it, so that the interpreter looks for the handler */ \
  /* (Method*, Slot* arguments, as the interpreter has them) -> the result's Slot. It also takes and */ \
  /* releases the lock of a synchronized method. No oop map has the arguments. */ \
  ENTRY(CallNative, 2)
// clang-format on

namespace demi {

#define DEMI_RUNTIME_ENTRY_ENUMERATOR(name, ...) name,
enum class RuntimeEntry : uint8_t { DEMI_RUNTIME_ENTRIES(DEMI_RUNTIME_ENTRY_ENUMERATOR) };
#undef DEMI_RUNTIME_ENTRY_ENUMERATOR

struct RuntimeEntryInfo {
  std::string_view name;
  uint8_t argumentCount;
};

#define DEMI_RUNTIME_ENTRY_INFO(name, count) RuntimeEntryInfo{#name, count},
inline constexpr auto kRuntimeEntries =
    std::to_array<RuntimeEntryInfo>({DEMI_RUNTIME_ENTRIES(DEMI_RUNTIME_ENTRY_INFO)});
#undef DEMI_RUNTIME_ENTRY_INFO

// What one instruction, unresolved when it was compiled, has since resolved to. Resolve does all that the
// interpreter would do first (checks, class initialization), and returns the value; it fills the cell only
// once any class that the instruction initializes is fully initialized.
//   field instructions                 the Field*
//   invokestatic, invokespecial        the Method* to call
//   invokevirtual, invokeinterface     the resolved Method*
//   new, checkcast, instanceof, multianewarray, and ldc of a class: the Class*
//   anewarray                          the array's Class*
//   any other ldc                      its root, a const Ref*, which holds a box for a primitive
struct ResolutionCell {
  const void* value;
};

}  // namespace demi
