// Object, String and the bit patterns of Float and Double.
#include "core/model/class.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

BareRef getClass(JavaThread& thread, BareRef object) { return thread.heap.classOf(object).mirror; }

Handle cloneIfCloneable(JavaThread& thread, const Handle& object) {
  const Class& type = object.type();
  // A copy of a reference would hold its referent without the collector having heard of it.
  if (type.kind == ClassKind::Reference ||
      (!type.isArray() && !type.isSubtypeOf(thread.vm.jdk()[jdk::kCloneable]))) {
    throwNew(thread, errors::kCloneNotSupported, "{}", type.javaName());
  }
  return cloneObject(thread, object);
}

template <bool kAll>
void notifyWaiters(JavaThread& thread, BareRef object) {
  notifyMonitor(thread, object, kAll);
}

void waitForNotify(JavaThread& thread, const Handle& object, int64_t millis) {
  if (millis < 0) throwNew(thread, errors::kIllegalArgument, "timeout value is negative");
  waitOnMonitor(thread, object, millis);
}

Handle intern(JavaThread& thread, const Handle& string) { return internString(thread, string); }

template <class From, class To>
To sameBits(JavaThread& /*thread*/, From value) {
  return std::bit_cast<To>(value);
}

}  // namespace

DEMI_NATIVES(Object, "java/lang/Object") = {
    {"getClass", "()Ljava/lang/Class;", kNative<getClass>},
    {"hashCode", "()I", kNative<identityHash>},
    {"clone", "()Ljava/lang/Object;", kNative<cloneIfCloneable>},
    {"notify", "()V", kNative<notifyWaiters<false>>},
    {"notifyAll", "()V", kNative<notifyWaiters<true>>},
    {"wait", "(J)V", kNative<waitForNotify>, jdk::k17},
    {"wait0", "(J)V", kNative<waitForNotify>, jdk::kSince21},
};

DEMI_REPLACEMENTS(Object, "java/lang/Object") = {
    {"<init>", "()V", kNative<registerFinalizer>},
};

DEMI_NATIVES(String, "java/lang/String") = {
    {"intern", "()Ljava/lang/String;", kNative<intern>},
};

DEMI_NATIVES(StringUtf16, "java/lang/StringUTF16") = {
    {"isBigEndian", "()Z", kReturn<std::endian::native == std::endian::big>, jdk::kUpTo21},
};

DEMI_NATIVES(Float, "java/lang/Float") = {
    {"floatToRawIntBits", "(F)I", kNative<sameBits<float, int32_t>>},
    {"intBitsToFloat", "(I)F", kNative<sameBits<int32_t, float>>},
};

DEMI_NATIVES(Double, "java/lang/Double") = {
    {"doubleToRawLongBits", "(D)J", kNative<sameBits<double, int64_t>>},
    {"longBitsToDouble", "(J)D", kNative<sameBits<int64_t, double>>},
};

}  // namespace demi
