// FileChannelImpl's mapping and direct transfer, and what a MappedByteBuffer does with its pages.
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "core/base/os_memory.h"
#include "runtime/natives/io/host_path.h"
#include "runtime/natives/io/host_resources.h"
#include "runtime/natives/native.h"
#include "runtime/natives/nio/io_status.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/vm.h"
#include "runtime/vm_config.h"

namespace demi {
namespace {

int64_t mappingGranularity(JavaThread& /*thread*/) { return static_cast<int64_t>(pageSize()); }

int64_t mapChannel(JavaThread& thread, const Handle& channel, int32_t mode, int64_t position, int64_t size,
                   bool isSynchronous) {
  constexpr int32_t kReadOnly = 0;
  constexpr int32_t kPrivate = 2;
  if (!thread.vm.config().grants.mappedFiles)
    throwNew(thread, errors::kIo, "This VM lacks the grant DEMI_GRANT_MAPPED_FILES");
  const int descriptor = descriptorNumber(thread, getField<Handle>(channel, "fd"));
  const int protection = mode == kReadOnly ? PROT_READ : PROT_READ | PROT_WRITE;
  const int sharing = isSynchronous ? MAP_SHARED_VALIDATE | MAP_SYNC : MAP_SHARED;
  const CallResult mapped = systemCall(thread, [&] {
    return addressOf(
        mmap(nullptr, size, protection, mode == kPrivate ? MAP_PRIVATE : sharing, descriptor, position));
  });
  // Java then collects, which unmaps dead buffers, and tries once more.
  if (mapped.error == ENOMEM) throwNew(thread, errors::kOutOfMemory, "Map failed");
  return HostResources::of(thread).adopt(
      pointerAt(orIoException(thread, mapped)), [](void* start, size_t length) { munmap(start, length); },
      size);
}

int32_t unmapChannel(JavaThread& thread, int64_t address) {
  HostResources::of(thread).release(address);
  return 0;
}

int64_t transferBetweenFiles(JavaThread& thread, const Handle& /*channel*/, const Handle& source,
                             int64_t position, int64_t count, const Handle& target) {
  const int from = descriptorNumber(thread, source);
  const int to = descriptorNumber(thread, target);
  // Java falls back on reading and writing, which can be interrupted, captured and refused.
  if (HostResources::of(thread).mayBlock(to) || isCapturedOutput(thread, to) || to == STDIN_FILENO)
    return IoStatus::kUnsupportedCase;
  const CallResult result = systemCall(thread, [&] { return sendfile(to, from, &position, count); });
  return result.error == EINVAL ? IoStatus::kUnsupportedCase : IoStatus::of(thread, result);
}

bool arePagesResident(JavaThread& thread, int64_t address, int64_t size, int64_t pageCount) {
  std::vector<unsigned char> pages(pageCount);
  orIoException(thread, systemCall(thread, [&] { return mincore(pointerAt(address), size, pages.data()); }));
  unsigned all = 1;
  for (const unsigned char page : pages) all &= page;
  return all != 0;
}

template <int kAdvice>
void advisePages(JavaThread& thread, int64_t address, int64_t size) {
  orIoException(thread, systemCall(thread, [&] { return madvise(pointerAt(address), size, kAdvice); }));
}

void forcePages(JavaThread& thread, const Handle& /*file*/, int64_t address, int64_t size) {
  orIoException(thread, systemCall(thread, [&] { return msync(pointerAt(address), size, MS_SYNC); }));
}

// The most that Linux moves in one call.
constexpr int32_t kLargestTransfer = 0x7ffff000;

constexpr auto kFileChannelImplMethods = std::to_array<NativeMethod>({
    {"initIDs", "()J", kNative<mappingGranularity>},
    {"map0", "(IJJZ)J", kNative<mapChannel>},
    {"unmap0", "(JJ)I", kNative<unmapChannel>},
    {"transferTo0", "(Ljava/io/FileDescriptor;JJLjava/io/FileDescriptor;)J", kNative<transferBetweenFiles>},
    {"maxDirectTransferSize0", "()I", returnConstant<kLargestTransfer>},
});

constexpr auto kMappedMemoryUtilsMethods = std::to_array<NativeMethod>({
    {"isLoaded0", "(JJJ)Z", kNative<arePagesResident>},
    {"load0", "(JJ)V", kNative<advisePages<MADV_WILLNEED>>},
    {"unload0", "(JJ)V", kNative<advisePages<MADV_DONTNEED>>},
    {"force0", "(Ljava/io/FileDescriptor;JJ)V", kNative<forcePages>},
});

}  // namespace

extern constinit const NativeClass kFileChannelImplNatives{"sun/nio/ch/FileChannelImpl",
                                                           kFileChannelImplMethods};
extern constinit const NativeClass kMappedMemoryUtilsNatives{"java/nio/MappedMemoryUtils",
                                                             kMappedMemoryUtilsMethods};

}  // namespace demi
