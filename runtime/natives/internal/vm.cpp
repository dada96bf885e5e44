// What the class library asks about the VM that it runs on.
#include "runtime/parts/vm.h"

#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/model/loader.h"
#include "runtime/jdk/layouts.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"

namespace demi {
namespace {

Handle latestUserDefinedLoader(JavaThread& thread) {
  Handle found;
  walkStack(thread, [&](const JavaFrame& frame) {
    const Handle loader = javaLoaderOf(thread, *frame.method->holder->loader);
    if (loader && !isInstanceOf(loader, jdk::kPlatformClassLoader) &&
        !isInstanceOf(loader, jdk::kDelegatingClassLoader)) {
      found = loader;
    }
    return !found;
  });
  return found;
}

template <auto kGetId>
int64_t processOwner(JavaThread& /*thread*/) {
  return kGetId();
}

// Nanoseconds since `seconds` after the epoch, or -1 if that is too far from now.
int64_t getNanoTimeAdjustment(JavaThread& /*thread*/, int64_t seconds) {
  constexpr int64_t kMaxDistance = int64_t{1} << 32;
  const int64_t now = wallClockNanos();
  const int64_t nowSeconds = now / kNanosPerSecond;
  if (seconds <= nowSeconds - kMaxDistance || seconds >= nowSeconds + kMaxDistance) return -1;
  return now - (seconds * kNanosPerSecond);
}

Handle getRuntimeArguments(JavaThread& thread) { return newStringArray(thread, thread.vm.config().options); }

// Demi publishes no counters, so theirs is ordinary memory that only their owner sees.
Handle wrapInBuffer(JavaThread& thread, Bytes contents) {
  return call(thread, jdk::kByteBufferWrap, newByteArray(thread, contents));
}

Handle createLongCounter(JavaThread& thread, BareRef /*perf*/, BareRef /*name*/, int32_t /*variability*/,
                         int32_t /*units*/, int64_t value) {
  return wrapInBuffer(thread, std::bit_cast<std::array<uint8_t, sizeof(value)>>(value));
}

Handle createBytesCounter(JavaThread& thread, BareRef /*perf*/, BareRef /*name*/, int32_t /*variability*/,
                          int32_t /*units*/, const Handle& value, int32_t maxLength) {
  std::vector<uint8_t> contents = copyByteRange(thread, value, 0, requireNonNull(thread, value).length());
  contents.resize(std::max(maxLength, 0) + size_t{1});
  return wrapInBuffer(thread, contents);
}

// An id of 0 is this VM.
Handle attachToCounters(JavaThread& thread, BareRef /*perf*/, int32_t vmId) {
  if (vmId == 0) return wrapInBuffer(thread, {});
  throwNew(thread, errors::kUnsupportedOperation, "Demi does not support jvmstat counters");
}

Handle attachAsUser(JavaThread& thread, BareRef perf, BareRef /*user*/, int32_t vmId, int32_t /*mode*/) {
  return attachToCounters(thread, perf, vmId);
}

bool isPreviewEnabled(JavaThread& thread) { return thread.vm.config().enablesPreview; }

Handle noCpuFeatures(JavaThread& thread) { return newString(thread, ""); }

int64_t highResCounter(JavaThread& thread) { return thread.vm.log().uptimeNanos(); }

Handle sameProperties(JavaThread& /*thread*/, const Handle& properties) { return properties; }
Handle temporaryDirectory(JavaThread& thread) { return newString(thread, "/tmp"); }

}  // namespace

DEMI_NATIVES(Vm, "jdk/internal/misc/VM") = {
    {"initialize", "()V", kDoNothing},
    {"latestUserDefinedLoader0", "()Ljava/lang/ClassLoader;", kNative<latestUserDefinedLoader>},
    {"getuid", "()J", kNative<processOwner<getuid>>},
    {"geteuid", "()J", kNative<processOwner<geteuid>>},
    {"getgid", "()J", kNative<processOwner<getgid>>},
    {"getegid", "()J", kNative<processOwner<getegid>>},
    {"getNanoTimeAdjustment", "(J)J", kNative<getNanoTimeAdjustment>},
    {"getRuntimeArguments", "()[Ljava/lang/String;", kNative<getRuntimeArguments>},
};

// The class library is told nothing of snapshots, in which it simply goes on.
DEMI_NATIVES(Cds, "jdk/internal/misc/CDS") = {
    {"isDumpingClassList0", "()Z", kReturn<false>, jdk::kUpTo21},
    {"isDumpingArchive0", "()Z", kReturn<false>, jdk::kUpTo21},
    {"isSharingEnabled0", "()Z", kReturn<false>, jdk::kUpTo21},
    {"getCDSConfigStatus", "()I", kReturn<0>, jdk::k25},
    {"needsClassInitBarrier0", "(Ljava/lang/Class;)Z", kReturn<false>, jdk::k25},
    {"getRandomSeedForDumping", "()J", kReturn<int64_t{0}>},
    {"initializeFromArchive", "(Ljava/lang/Class;)V", kDoNothing},
    {"defineArchivedModules", "(Ljava/lang/ClassLoader;Ljava/lang/ClassLoader;)V", kDoNothing},
};

DEMI_NATIVES(Perf, "jdk/internal/perf/Perf") = {
    {"registerNatives", "()V", kDoNothing},
    {"createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;", kNative<createLongCounter>},
    {"createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;", kNative<createBytesCounter>},
    {"attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", kNative<attachAsUser>, jdk::k17},
    {"attach0", "(I)Ljava/nio/ByteBuffer;", kNative<attachToCounters>, jdk::kSince21},
    {"detach", "(Ljava/nio/ByteBuffer;)V", kDoNothing},
    {"highResCounter", "()J", kNative<highResCounter>},
    {"highResFrequency", "()J", kReturn<kNanosPerSecond>},
};

DEMI_NATIVES(PreviewFeatures, "jdk/internal/misc/PreviewFeatures") = {
    {"isPreviewEnabled", "()Z", kNative<isPreviewEnabled>, jdk::kSince21},
};

DEMI_NATIVES(VmSupport, "jdk/internal/vm/VMSupport") = {
    {"initAgentProperties", "(Ljava/util/Properties;)Ljava/util/Properties;", kNative<sameProperties>},
    {"getVMTemporaryDirectory", "()Ljava/lang/String;", kNative<temporaryDirectory>},
};

// -1 sends the vector API to its implementation in plain Java.
DEMI_NATIVES(VectorSupport, "jdk/internal/vm/vector/VectorSupport") = {
    {"registerNatives", "()I", kReturn<0>},
    {"getMaxLaneCount", "(Ljava/lang/Class;)I", kReturn<-1>},
    {"getCPUFeatures", "()Ljava/lang/String;", kNative<noCpuFeatures>, jdk::k25},
};

}  // namespace demi
