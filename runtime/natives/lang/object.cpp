// Object, String and the bit patterns of Float and Double.
#include "core/model/class.h"
#include "runtime/jdk/well_known.h"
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
      (!type.isArray() && !type.isSubtypeOf(thread.vm.wellKnown()[KnownClass::Cloneable]))) {
    throwNew(thread, "java/lang/CloneNotSupportedException", "{}", type.javaName());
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

// A slot does not know the type of its bits.
Slot sameBits(JavaThread& /*thread*/, const Slot* arguments) { return arguments[0]; }

constexpr auto kObjectMethods = std::to_array<NativeMethod>({
    {"getClass", "()Ljava/lang/Class;", kNative<getClass>},
    {"hashCode", "()I", kNative<identityHash>},
    {"clone", "()Ljava/lang/Object;", kNative<cloneIfCloneable>},
    {"notify", "()V", kNative<notifyWaiters<false>>},
    {"notifyAll", "()V", kNative<notifyWaiters<true>>},
    {"wait", "(J)V", kNative<waitForNotify>},
});

constexpr auto kObjectConstructor = std::to_array<NativeMethod>({
    {"<init>", "()V", kNative<registerFinalizer>},
});

constexpr auto kStringMethods = std::to_array<NativeMethod>({
    {"intern", "()Ljava/lang/String;", kNative<intern>},
});

constexpr auto kStringUtf16Methods = std::to_array<NativeMethod>({
    {"isBigEndian", "()Z", returnConstant<std::endian::native == std::endian::big>},
});

constexpr auto kFloatMethods = std::to_array<NativeMethod>({
    {"floatToRawIntBits", "(F)I", sameBits},
    {"intBitsToFloat", "(I)F", sameBits},
});

constexpr auto kDoubleMethods = std::to_array<NativeMethod>({
    {"doubleToRawLongBits", "(D)J", sameBits},
    {"longBitsToDouble", "(J)D", sameBits},
});

}  // namespace

extern constinit const NativeClass kObjectNatives{"java/lang/Object", kObjectMethods};
extern constinit const NativeClass kObjectReplacements{"java/lang/Object", kObjectConstructor};
extern constinit const NativeClass kStringNatives{"java/lang/String", kStringMethods};
extern constinit const NativeClass kStringUtf16Natives{"java/lang/StringUTF16", kStringUtf16Methods};
extern constinit const NativeClass kFloatNatives{"java/lang/Float", kFloatMethods};
extern constinit const NativeClass kDoubleNatives{"java/lang/Double", kDoubleMethods};

}  // namespace demi
