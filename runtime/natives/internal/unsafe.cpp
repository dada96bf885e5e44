// Unsafe's view of classes, layouts and threads.
#include "runtime/natives/internal/unsafe.h"

#include <cstdlib>

#include "core/base/clock.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/members.h"
#include "runtime/natives/values.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {
namespace {

const Field& fieldBehind(JavaThread& thread, const Handle& reflected, bool isStatic) {
  const Field& field = reflectedField(reflected);
  if (field.access.isStatic() != isStatic) throwNew(thread, errors::kIllegalArgument);
  return field;
}

template <bool kStatic>
int64_t offsetOfField(JavaThread& thread, BareRef /*unsafe*/, const Handle& reflected) {
  return fieldBehind(thread, reflected, kStatic).offset;
}

Handle staticFieldBase(JavaThread& thread, BareRef /*unsafe*/, const Handle& reflected) {
  return mirrorOf(thread, *fieldBehind(thread, reflected, true).holder);
}

int64_t offsetOfNamedField(JavaThread& thread, BareRef /*unsafe*/, const Handle& mirror, const Handle& name) {
  const Field* field = classOfMirror(mirror).findField(toModifiedUtf8(thread, name));
  if (field == nullptr) throwNew(thread, errors::kInternal);
  return field->offset;
}

const Class& arrayClassArgument(JavaThread& thread, const Handle& mirror) {
  const Class& type = classOfMirror(mirror);

  if (!type.isArray()) throwNew(thread, errors::kNoClassDefFound, "{}", jdk::kMissingInvalidClassException);
  return type;
}

int32_t arrayBaseOffset(JavaThread& thread, BareRef /*unsafe*/, const Handle& mirror) {
  arrayClassArgument(thread, mirror);
  return Array::kDataOffset;
}

int32_t arrayIndexScale(JavaThread& thread, BareRef /*unsafe*/, const Handle& mirror) {
  return 1 << arrayClassArgument(thread, mirror).elementShift;
}

bool shouldBeInitialized(JavaThread& /*thread*/, BareRef /*unsafe*/, const Handle& mirror) {
  const Class& type = classOfMirror(mirror);
  return !type.isArray() && !type.isPrimitive() && !type.isInitialized();
}

void ensureClassInitialized(JavaThread& thread, BareRef unsafe, const Handle& mirror) {
  if (shouldBeInitialized(thread, unsafe, mirror)) initializeClass(thread, classOfMirror(mirror));
}

Handle allocateInstance(JavaThread& thread, BareRef /*unsafe*/, const Handle& mirror) {
  Class& type = classArgument(thread, mirror);
  if (type.isPrimitive()) throwNew(thread, errors::kInstantiationException);
  if (type.isArray() || !type.isConcrete())
    throwNew(thread, errors::kInstantiationException, "{}", type.javaName());
  if (type.kind == ClassKind::Mirror)
    throwNew(thread, errors::kIllegalAccessException, "{}", type.javaName());
  if (!type.isInitialized()) initializeClass(thread, type);
  return newInstance(thread, type);
}

Handle defineUncheckedClass(JavaThread& thread, BareRef /*unsafe*/, const Handle& name, const Handle& array,
                            int32_t offset, int32_t length, const Handle& classLoader, const Handle& domain) {
  const ByteRange file = checkedByteRange(thread, array, offset, length);
  const std::string internalName = internalNameOf(thread, name);
  const ClassDefinition definition{
      .fileInHeap = file, .name = internalName, .source = "__JVM_DefineClass__", .protectionDomain = domain};
  return mirrorOf(thread, defineClass(thread, loaderOf(thread, classLoader), definition));
}

void throwUnchecked(JavaThread& thread, BareRef /*unsafe*/, const Handle& throwable) {
  throwObject(thread, requireNonNull(thread, throwable));
}

// `time` is in milliseconds since the epoch if it is absolute, or else in nanoseconds from now, with 0 for no
// limit.
void parkThread(JavaThread& thread, BareRef /*unsafe*/, bool isAbsolute, int64_t time) {
  thread.meetCancellation(CancellationPoint::Park);
  if (thread.permit.tryTakePermit() || thread.isInterrupted(false) || time < 0) return;
  int64_t deadline = time == 0 ? kNoDeadline : deadlineAfter(time);
  if (isAbsolute) {
    const int64_t millis = time - wallClockMillis();
    if (millis <= 0) return;
    deadline = deadlineAfterMillis(millis);
  }
  {
    const StatusScope parked(thread, time == 0 ? ThreadStatus::Parked : ThreadStatus::TimedParked);
    const BlockingScope blocking(thread);
    if (thread.safepoint.alert.get() != Alert::Due) thread.permit.park(deadline);
  }
  thread.poll();
  thread.meetCancellation(CancellationPoint::Park);
}

void unparkThread(JavaThread& thread, BareRef /*unsafe*/, const Handle& target) {
  if (!isInstanceOf(target, jdk::kThread)) return;
  thread.vm.threadProtocol().ifAlive(target, [](JavaThread& parked) { parked.permit.unpark(); });
}

int32_t getLoadAverage(JavaThread& /*thread*/, BareRef /*unsafe*/, const Handle& averages, int32_t count) {
  const NoSafepointScope noSafepoint;
  return getloadavg(averages.elements<double>().data().raw(noSafepoint), count);
}

}  // namespace

// Only HotSpot's own tools call getUncompressedObject, and writeback0 is never reached while
// UnsafeConstants.DATA_CACHE_LINE_FLUSH_SIZE is 0.
DEMI_NATIVES(Unsafe, "jdk/internal/misc/Unsafe") = {
    {"registerNatives", "()V", kDoNothing},
    {"objectFieldOffset0", "(Ljava/lang/reflect/Field;)J", kNative<offsetOfField<false>>},
    {"objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J", kNative<offsetOfNamedField>},
    {"staticFieldOffset0", "(Ljava/lang/reflect/Field;)J", kNative<offsetOfField<true>>},
    {"staticFieldBase0", "(Ljava/lang/reflect/Field;)Ljava/lang/Object;", kNative<staticFieldBase>},
    {"arrayBaseOffset0", "(Ljava/lang/Class;)I", kNative<arrayBaseOffset>},
    {"arrayIndexScale0", "(Ljava/lang/Class;)I", kNative<arrayIndexScale>},
    {"shouldBeInitialized0", "(Ljava/lang/Class;)Z", kNative<shouldBeInitialized>},
    {"ensureClassInitialized0", "(Ljava/lang/Class;)V", kNative<ensureClassInitialized>},
    {"allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", kNative<allocateInstance>},
    {"defineClass0",
     "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;",
     kNative<defineUncheckedClass>},
    {"throwException", "(Ljava/lang/Throwable;)V", kNative<throwUnchecked>},
    {"park", "(ZJ)V", kNative<parkThread>},
    {"unpark", "(Ljava/lang/Object;)V", kNative<unparkThread>},
    {"getLoadAverage0", "([DI)I", kNative<getLoadAverage>},
};

}  // namespace demi
