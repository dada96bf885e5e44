#include "runtime/jdk/traits.h"
#include "runtime/loader/access.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/tiering/caller_search.h"

namespace demi {
namespace {

// Frame 0 is this native's own, and frame 1 is the method that wants to know its caller.
Handle callerClass(JavaThread& thread) {
  size_t depth = 0;
  bool mayAsk = false;
  walkStack(thread, [&](const JavaFrame& frame) {
    if (depth == 1) mayAsk = isCallerSensitive(*frame.method);
    return ++depth < 2;
  });
  if (depth > 1 && !mayAsk)
    throwNew(thread, errors::kInternal, "CallerSensitive annotation expected at frame 1");
  const Class* caller = findCallerClass(thread, 2);
  return caller == nullptr ? Handle() : mirrorOf(thread, *caller);
}

int32_t classAccessFlags(JavaThread& thread, const Handle& mirror) {
  return classOfMirror(requireNonNull(thread, mirror)).access.bits;
}

bool classesAreNestmates(JavaThread& thread, const Handle& first, const Handle& second) {
  return areNestmates(thread, classOfMirror(requireNonNull(thread, first)),
                      classOfMirror(requireNonNull(thread, second)));
}

}  // namespace

DEMI_NATIVES(Reflection, "jdk/internal/reflect/Reflection") = {
    {"getCallerClass", "()Ljava/lang/Class;", kNative<callerClass>},
    {"getClassAccessFlags", "(Ljava/lang/Class;)I", kNative<classAccessFlags>},
    {"areNestMates", "(Ljava/lang/Class;Ljava/lang/Class;)Z", kNative<classesAreNestmates>},
};

}  // namespace demi
