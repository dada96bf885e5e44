// System, Runtime and Shutdown.
#include "core/base/clock.h"
#include "core/base/machine.h"
#include "gc/heap.h"
#include "runtime/cancellation/cancellation.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/lang/array_copy.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

// These fields are final, yet they change: compiled code may not take them for constants.
void setIn(JavaThread& thread, const Handle& stream) { setStatic(thread, jdk::kSystemIn, stream); }
void setOut(JavaThread& thread, const Handle& stream) { setStatic(thread, jdk::kSystemOut, stream); }
void setErr(JavaThread& thread, const Handle& stream) { setStatic(thread, jdk::kSystemErr, stream); }

int64_t currentTimeMillis(JavaThread& /*thread*/) { return wallClockMillis(); }
int64_t nanoTime(JavaThread& thread) { return monotonicNanos() + thread.clockOffset; }

// Runtime.halt comes here too, but without the lock.
void beforeShutdownHooks(JavaThread& thread) {
  if (thread.vm.config().exitEndsCall) endCallForExit(thread);
  if (holdsLock(thread, thread.vm.jdk()[jdk::kShutdown].mirror)) thread.vm.saveSnapshotIfAsked(thread);
}

int32_t identityHashCode(JavaThread& thread, BareRef object) {
  return object == Ref::Null ? 0 : identityHash(thread, object);
}

Handle mapLibraryName(JavaThread& thread, const Handle& name) {
  constexpr int32_t kMaxNameLength = 240;
  if (call(thread, jdk::kStringLength, name) > kMaxNameLength)
    throwNew(thread, errors::kIllegalArgument, "name too long");
  return newString(thread, u"lib" + toUtf16(thread, name) + u".so");
}

int32_t processorCount(JavaThread& thread) {
  return static_cast<int32_t>(usableProcessors(thread.vm.flags()));
}
int64_t totalMemory(JavaThread& thread) { return static_cast<int64_t>(thread.vm.heap().committedBytes()); }
int64_t maxMemory(JavaThread& thread) { return static_cast<int64_t>(thread.vm.heap().maxBytes()); }
int64_t freeMemory(JavaThread& thread) {
  const auto used = static_cast<int64_t>(thread.vm.heap().usedBytes());
  return std::max<int64_t>(totalMemory(thread) - used, 0);
}

void collectGarbage(JavaThread& thread) { thread.vm.heap().collect(thread); }

void haltVm(JavaThread& thread, int32_t status) { thread.vm.halt(thread, status); }

}  // namespace

DEMI_NATIVES(System, "java/lang/System") = {
    {"registerNatives", "()V", kDoNothing},
    {"setIn0", "(Ljava/io/InputStream;)V", kNative<setIn>},
    {"setOut0", "(Ljava/io/PrintStream;)V", kNative<setOut>},
    {"setErr0", "(Ljava/io/PrintStream;)V", kNative<setErr>},
    {"currentTimeMillis", "()J", kNative<currentTimeMillis>},
    {"nanoTime", "()J", kNative<nanoTime>},
    {"arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", kNative<copyArray>},
    {"identityHashCode", "(Ljava/lang/Object;)I", kNative<identityHashCode>},
    {"mapLibraryName", "(Ljava/lang/String;)Ljava/lang/String;", kNative<mapLibraryName>},
};

DEMI_NATIVES(Runtime, "java/lang/Runtime") = {
    {"availableProcessors", "()I", kNative<processorCount>},
    {"freeMemory", "()J", kNative<freeMemory>},
    {"totalMemory", "()J", kNative<totalMemory>},
    {"maxMemory", "()J", kNative<maxMemory>},
    {"gc", "()V", kNative<collectGarbage>},
};

DEMI_NATIVES(Shutdown, "java/lang/Shutdown") = {
    {"beforeHalt", "()V", kNative<beforeShutdownHooks>},
    {"halt0", "(I)V", kNative<haltVm>},
};

}  // namespace demi
