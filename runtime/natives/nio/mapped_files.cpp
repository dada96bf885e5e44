// FileChannelImpl's mapping and direct transfer, and what a MappedByteBuffer does with its pages.
#include <poll.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/descriptors.h"
#include "core/base/os_memory.h"
#include "runtime/loader/class_registry.h"
#include "runtime/natives/addresses.h"
#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/files/transfers.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/native.h"
#include "runtime/natives/nio/io_status.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/mapping_faults.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

int64_t mappingGranularity(JavaThread& /*thread*/) { return static_cast<int64_t>(pageSize()); }

// Compilers map the JDK's image, through lib/jrt-fs.jar. They get the VM's own mapping, which a snapshot can
// keep.
const uint8_t* findInImage(Vm& vm, int descriptor, int64_t position, int64_t size) {
  const struct stat& image = vm.classes().imageStatus();
  struct stat status{};
  const bool isImage = fstat(descriptor, &status) == 0 && status.st_dev == image.st_dev &&
                       status.st_ino == image.st_ino && position >= 0 && size <= image.st_size - position;
  return isImage ? &vm.classes().image().bytes()[position] : nullptr;
}

int64_t mapDescriptor(JavaThread& thread, const Handle& file, int32_t mode, int64_t position, int64_t size,
                      bool isSynchronous) {
  constexpr int32_t kReadOnly = 0;
  constexpr int32_t kPrivate = 2;
  if (!thread.vm.config().grants.mappedFiles)
    throwNew(thread, errors::kIo, "This VM lacks the grant DEMI_GRANT_MAPPED_FILES");
  const HeldDescriptor descriptor(thread, file);
  if (mode == kReadOnly) {
    if (const uint8_t* inImage = findInImage(thread.vm, descriptor.number(), position, size))
      return addressOf(inImage);
  }
  const int protection = mode == kReadOnly ? PROT_READ : PROT_READ | PROT_WRITE;
  const int sharing = isSynchronous ? MAP_SHARED_VALIDATE | MAP_SYNC : MAP_SHARED;
  // Pages of a private mapping become the process's own when they are written. Those of any other stay the
  // system's cache, but a process may have only so many mappings.
  constexpr size_t kBytesPerMapping = 16 * kKB;
  const size_t bytes = kBytesPerMapping + (mode == kPrivate ? size : 0);
  reclaimIfGrown(thread);
  Charge charge(thread, thread.vm.nativeMemory(), bytes);
  if (!charge.isGranted()) throwNativeMemoryLimit(thread);
  const CallResult mapped = systemCall(thread, [&] {
    return addressOf(mmap(nullptr, size, protection, mode == kPrivate ? MAP_PRIVATE : sharing,
                          descriptor.number(), position));
  });
  // Java then collects, which unmaps dead buffers, and tries once more.
  if (mapped.error == ENOMEM) throwNew(thread, errors::kOutOfMemory, "Map failed");
  void* start = pointerAt(orIoException(thread, mapped));
  charge.keep();
  const auto length = static_cast<size_t>(size);
  thread.vm.hostResources().adopt(start, {.release = unmapFile, .size = length, .charge = bytes});
  noteMappedFile(thread.vm.threads().serial(),
                 {.start = start, .size = length, .protection = protection, .isPrivate = mode == kPrivate});
  return addressOf(start);
}

int64_t mapChannel(JavaThread& thread, const Handle& channel, int32_t mode, int64_t position, int64_t size,
                   bool isSynchronous) {
  return mapDescriptor(thread, getField(channel, jdk::kFileChannelDescriptor), mode, position, size,
                       isSynchronous);
}

int32_t unmapChannel(JavaThread& thread, int64_t address, int64_t /*size*/) {
  thread.vm.hostResources().release(address);
  return 0;
}

// Does what sendfile does, for a sandbox that refuses that.
CallResult copyThroughBuffer(JavaThread& thread, int from, int64_t position, int64_t count, int to) {
  const TransferBuffer transfer(thread, count);
  iovec buffer{.iov_base = transfer.bytes().data(), .iov_len = transfer.bytes().size()};
  const CallResult read = readSome(thread, from, {&buffer, 1}, position);
  return read.failed() ? read : writeSome(thread, to, transfer.bytes().data(), read.value);
}

CallResult copyBetweenFiles(JavaThread& thread, int from, int64_t position, int64_t count, int to) {
  const CallResult result = systemCall(thread, [&] {
    return withoutWriteSignals(count, [&] { return sendfile(to, from, &position, count); });
  });
  const bool isRefused = result.error == ENOSYS || result.error == EPERM || result.error == EACCES;
  return isRefused ? copyThroughBuffer(thread, from, position, count, to) : result;
}

int64_t transferBetweenFiles(JavaThread& thread, const Handle& source, int64_t position, int64_t count,
                             const Handle& target, bool /*appends*/) {
  constexpr int64_t kSlice = 8 * kMB;
  const HeldDescriptor from(thread, source);
  const HeldDescriptor to(thread, target);
  // Java falls back on reading and writing, which can be interrupted, captured and refused.
  const OpenFile sink = describeForWriting(thread, to.number());
  if (sink.isStream() && !sink.isPrivateSocket()) return IoStatus::kUnsupportedCase;
  int64_t total = 0;
  while (total < count && (total == 0 || !thread.ioWaker.isWoken())) {
    CallResult result = copyBetweenFiles(thread, from.number(), position + total,
                                         std::min(count - total, kSlice), to.number());
    if (result.error == EAGAIN && sink.isBlocking) {
      result = awaitEvents(thread, to.number(), POLLOUT, -1);
      if (!result.failed()) continue;
    }
    if (result.failed() && total == 0)
      return result.error == EINVAL ? IoStatus::kUnsupportedCase : IoStatus::of<int64_t>(thread, result);
    if (result.value <= 0) break;
    total += result.value;
  }
  return total;
}

int64_t transferFromChannel(JavaThread& thread, const Handle& /*channel*/, const Handle& source,
                            int64_t position, int64_t count, const Handle& target) {
  return transferBetweenFiles(thread, source, position, count, target, false);
}

bool arePagesResident(JavaThread& thread, int64_t address, int64_t size, int64_t /*pageCount*/) {
  std::array<unsigned char, 4 * kKB> pages{};
  const auto slice = static_cast<int64_t>(pages.size() * pageSize());
  for (int64_t done = 0; done < size; done += slice) {
    pages.fill(1);
    orIoException(thread, systemCall(thread, [&] {
                    return mincore(pointerAt(address + done), std::min(size - done, slice), pages.data());
                  }));
    if (!std::ranges::all_of(pages, [](unsigned char page) { return (page & 1) != 0; })) return false;
  }
  return true;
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

}  // namespace

DEMI_NATIVES(FileChannelImpl, "sun/nio/ch/FileChannelImpl") = {
    {"initIDs", "()J", kNative<mappingGranularity>, jdk::k17},
    {"map0", "(IJJZ)J", kNative<mapChannel>, jdk::k17},
    {"unmap0", "(JJ)I", kNative<unmapChannel>, jdk::k17},
    {"transferTo0", "(Ljava/io/FileDescriptor;JJLjava/io/FileDescriptor;)J", kNative<transferFromChannel>,
     jdk::k17},
    {"maxDirectTransferSize0", "()I", kReturn<kLargestTransfer>, jdk::k17},
};

DEMI_NATIVES(FileMapping, "sun/nio/ch/UnixFileDispatcherImpl") = {
    {"allocationGranularity0", "()J", kNative<mappingGranularity>, jdk::kSince21},
    {"map0", "(Ljava/io/FileDescriptor;IJJZ)J", kNative<mapDescriptor>, jdk::kSince21},
    {"unmap0", "(JJ)I", kNative<unmapChannel>, jdk::kSince21},
};

DEMI_NATIVES(FileTransfers, "sun/nio/ch/FileDispatcherImpl") = {
    {"transferTo0", "(Ljava/io/FileDescriptor;JJLjava/io/FileDescriptor;Z)J", kNative<transferBetweenFiles>,
     jdk::kSince21},
    // As on a kernel without copy_file_range, Java then copies as 17 does.
    {"transferFrom0", "(Ljava/io/FileDescriptor;Ljava/io/FileDescriptor;JJZ)J",
     kReturn<int64_t{IoStatus::kUnsupported}>, jdk::kSince21},
};

DEMI_NATIVES(MappedMemoryUtils, "java/nio/MappedMemoryUtils") = {
    {"isLoaded0", "(JJJ)Z", kNative<arePagesResident>},
    {"load0", "(JJ)V", kNative<advisePages<MADV_WILLNEED>>},
    {"unload0", "(JJ)V", kNative<advisePages<MADV_DONTNEED>>},
    {"force0", "(Ljava/io/FileDescriptor;JJ)V", kNative<forcePages>},
    {"registerNatives", "()V", kDoNothing, jdk::k25},
};

}  // namespace demi
