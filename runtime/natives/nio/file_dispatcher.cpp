// What file channels, pipes and sockets do with their descriptors.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/natives/addresses.h"
#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/files/host_path.h"
#include "runtime/natives/files/transfers.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/native.h"
#include "runtime/natives/nio/io_status.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

CallResult callOnChannel(JavaThread& thread, const Handle& file, FunctionRef<int64_t(int)> call) {
  const HeldDescriptor descriptor(thread, file);
  return systemCall(thread, [&] { return call(descriptor.number()); });
}

iovec bufferAt(int64_t address, int32_t size) {
  return {.iov_base = pointerAt(address), .iov_len = static_cast<size_t>(size)};
}

int32_t readChannelAt(JavaThread& thread, const Handle& file, int64_t buffer, int32_t size,
                      int64_t position) {
  iovec only = bufferAt(buffer, size);
  return IoStatus::ofRead(thread,
                          readSome(thread, HeldDescriptor(thread, file).number(), {&only, 1}, position));
}

int32_t readChannel(JavaThread& thread, const Handle& file, int64_t buffer, int32_t size) {
  return readChannelAt(thread, file, buffer, size, kAtCurrentPosition);
}

int64_t readChannelScattered(JavaThread& thread, const Handle& file, int64_t buffers, int32_t count) {
  return IoStatus::ofRead<int64_t>(thread, readSome(thread, HeldDescriptor(thread, file).number(),
                                                    std::span(pointerAt<iovec>(buffers), count)));
}

int32_t writeChannelAt(JavaThread& thread, const Handle& file, int64_t buffer, int32_t size,
                       int64_t position) {
  iovec only = bufferAt(buffer, size);
  return IoStatus::of(thread, writeSome(thread, HeldDescriptor(thread, file).number(), {&only, 1}, position));
}

int32_t writeChannel(JavaThread& thread, const Handle& file, int64_t buffer, int32_t size) {
  return writeChannelAt(thread, file, buffer, size, kAtCurrentPosition);
}

int64_t writeChannelGathered(JavaThread& thread, const Handle& file, int64_t buffers, int32_t count) {
  return IoStatus::of<int64_t>(thread, writeSome(thread, HeldDescriptor(thread, file).number(),
                                                 std::span(pointerAt<iovec>(buffers), count)));
}

int32_t forceChannel(JavaThread& thread, const Handle& file, bool withMetadata) {
  orIoException(
      thread, callOnChannel(thread, file, [&](int fd) { return withMetadata ? fsync(fd) : fdatasync(fd); }));
  return 0;
}

// A negative offset only asks for the position.
int64_t seekChannel(JavaThread& thread, const Handle& file, int64_t offset) {
  const HeldDescriptor descriptor(thread, file);
  return orIoException(thread, offset < 0 ? seekOpenFile(thread, descriptor.number(), 0, SEEK_CUR)
                                          : seekOpenFile(thread, descriptor.number(), offset, SEEK_SET));
}

int32_t truncateChannel(JavaThread& thread, const Handle& file, int64_t size) {
  return static_cast<int32_t>(
      orIoException(thread, truncateOpenFile(thread, HeldDescriptor(thread, file).number(), size)));
}

int64_t channelSize(JavaThread& thread, const Handle& file) {
  return orIoException(thread, sizeOfFile(thread, HeldDescriptor(thread, file).number()));
}

// The lock belongs to the open file and not to the process, so that two VMs in one process exclude each
// other.
CallResult setRegionLock(JavaThread& thread, const Handle& file, int16_t type, int64_t position,
                         int64_t size) {
  struct flock region{
      .l_type = type, .l_whence = SEEK_SET, .l_start = position, .l_len = size == INT64_MAX ? 0 : size};
  const HeldDescriptor descriptor(thread, file);
  const auto lock = [&] { return fcntl(descriptor.number(), F_OFD_SETLK, &region); };
  // A lock on a stream of the host's would outlast the VM.
  return thread.vm.hostResources().describe(descriptor.number()).isOwned ? systemCall(thread, lock)
                                                                         : changeOpenFile(thread, lock);
}

// Nothing but a signal ends the kernel's own wait for a lock, so this one sleeps and has Java try again.
int32_t lockRegion(JavaThread& thread, const Handle& file, bool isBlocking, int64_t position, int64_t size,
                   bool isShared) {
  constexpr int32_t kNoLock = -1;
  constexpr int32_t kLocked = 0;
  constexpr int32_t kTryAgain = 2;
  const CallResult result = setRegionLock(thread, file, isShared ? F_RDLCK : F_WRLCK, position, size);
  if (result.error != EAGAIN && result.error != EACCES) {
    orIoException(thread, result);
    return kLocked;
  }
  if (!isBlocking) return kNoLock;
  sleepBeforeRetry(thread);
  return kTryAgain;
}

void unlockRegion(JavaThread& thread, const Handle& file, int64_t position, int64_t size) {
  orIoException(thread, setRegionLock(thread, file, F_UNLCK, position, size));
}

// Java does this if other threads are inside the channel. It then wakes those, and the last to leave closes
// it. One that is woken in Net.poll first tries its call again, which therefore must not wait.
void prepareToClose(JavaThread& thread, const Handle& file) {
  thread.vm.hostResources().prepareToClose(HeldDescriptor(thread, file).number());
}

void closeChannelNumber(JavaThread& thread, int32_t descriptor) {
  orIoException(thread, closeFile(thread, descriptor));
}

// Returns the size that transfers must be aligned to.
int32_t bypassPageCache(JavaThread& thread, const Handle& file) {
  struct statvfs status{};
  orIoException(thread, callOnChannel(thread, file, [&](int fd) {
                  return fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_DIRECT) == 0 ? fstatvfs(fd, &status) : -1;
                }));
  return static_cast<int32_t>(status.f_frsize);
}

struct stat statusOfChannel(JavaThread& thread, const Handle& file) {
  struct stat status{};
  orIoException(thread, callOnChannel(thread, file, [&](int fd) { return fstat(fd, &status); }));
  return status;
}

bool isSpecialFile(JavaThread& thread, const Handle& file) {
  const mode_t mode = statusOfChannel(thread, file).st_mode;
  return !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode);
}

int32_t availableInChannel(JavaThread& thread, const Handle& file) {
  return static_cast<int32_t>(
      orIoException(thread, bytesAvailable(thread, HeldDescriptor(thread, file).number())));
}

void identifyFile(JavaThread& thread, const Handle& key, const Handle& file) {
  const struct stat status = statusOfChannel(thread, file);
  setField(key, jdk::kFileKeyDevice, static_cast<int64_t>(status.st_dev));
  setField(key, jdk::kFileKeyInode, static_cast<int64_t>(status.st_ino));
}

void identifyFileInArray(JavaThread& thread, const Handle& file, const Handle& numbers) {
  const struct stat status = statusOfChannel(thread, file);
  numbers.elements<uint64_t>().set(0, status.st_dev);
  numbers.elements<uint64_t>().set(1, status.st_ino);
}

// Java asks as it enters a channel, so a wake-up that is still there was meant for an earlier one.
int64_t currentIoThread(JavaThread& thread) {
  thread.ioWaker.take();
  return addressOf(&thread);
}

// Java does this under a lock that keeps the other thread from leaving its channel.
void wakeIoThread(JavaThread& /*thread*/, int64_t other) { pointerAt<JavaThread>(other)->wakeFromIo(); }

}  // namespace

// 21 has shared these out among the three classes that follow.
DEMI_NATIVES(FileDispatcherImpl, "sun/nio/ch/FileDispatcherImpl") = {
    {"init", "()V", kDoNothing, jdk::k17},
    {"read0", "(Ljava/io/FileDescriptor;JI)I", kNative<readChannel>, jdk::k17},
    {"pread0", "(Ljava/io/FileDescriptor;JIJ)I", kNative<readChannelAt>, jdk::k17},
    {"readv0", "(Ljava/io/FileDescriptor;JI)J", kNative<readChannelScattered>, jdk::k17},
    {"write0", "(Ljava/io/FileDescriptor;JI)I", kNative<writeChannel>, jdk::k17},
    {"pwrite0", "(Ljava/io/FileDescriptor;JIJ)I", kNative<writeChannelAt>, jdk::k17},
    {"writev0", "(Ljava/io/FileDescriptor;JI)J", kNative<writeChannelGathered>, jdk::k17},
    {"force0", "(Ljava/io/FileDescriptor;Z)I", kNative<forceChannel>, jdk::k17},
    {"seek0", "(Ljava/io/FileDescriptor;J)J", kNative<seekChannel>, jdk::k17},
    {"truncate0", "(Ljava/io/FileDescriptor;J)I", kNative<truncateChannel>, jdk::k17},
    {"size0", "(Ljava/io/FileDescriptor;)J", kNative<channelSize>, jdk::k17},
    {"lock0", "(Ljava/io/FileDescriptor;ZJJZ)I", kNative<lockRegion>, jdk::k17},
    {"release0", "(Ljava/io/FileDescriptor;JJ)V", kNative<unlockRegion>, jdk::k17},
    {"close0", "(Ljava/io/FileDescriptor;)V", kNative<closeFileDescriptor>, jdk::k17},
    {"closeIntFD", "(I)V", kNative<closeChannelNumber>, jdk::k17},
    {"preClose0", "(Ljava/io/FileDescriptor;)V", kNative<prepareToClose>, jdk::k17},
    {"canTransferToFromOverlappedMap0", "()Z", kReturn<true>, jdk::k17},
    {"setDirect0", "(Ljava/io/FileDescriptor;)I", kNative<bypassPageCache>, jdk::k17},
    {"init0", "()V", kDoNothing, jdk::kSince21},
};

DEMI_NATIVES(UnixFileDispatcher, "sun/nio/ch/UnixFileDispatcherImpl") = {
    {"read0", "(Ljava/io/FileDescriptor;JI)I", kNative<readChannel>, jdk::kSince21},
    {"pread0", "(Ljava/io/FileDescriptor;JIJ)I", kNative<readChannelAt>, jdk::kSince21},
    {"readv0", "(Ljava/io/FileDescriptor;JI)J", kNative<readChannelScattered>, jdk::kSince21},
    {"write0", "(Ljava/io/FileDescriptor;JI)I", kNative<writeChannel>, jdk::kSince21},
    {"pwrite0", "(Ljava/io/FileDescriptor;JIJ)I", kNative<writeChannelAt>, jdk::kSince21},
    {"writev0", "(Ljava/io/FileDescriptor;JI)J", kNative<writeChannelGathered>, jdk::kSince21},
    {"force0", "(Ljava/io/FileDescriptor;Z)I", kNative<forceChannel>, jdk::kSince21},
    {"seek0", "(Ljava/io/FileDescriptor;J)J", kNative<seekChannel>, jdk::kSince21},
    {"truncate0", "(Ljava/io/FileDescriptor;J)I", kNative<truncateChannel>, jdk::kSince21},
    {"size0", "(Ljava/io/FileDescriptor;)J", kNative<channelSize>, jdk::kSince21},
    {"lock0", "(Ljava/io/FileDescriptor;ZJJZ)I", kNative<lockRegion>, jdk::kSince21},
    {"release0", "(Ljava/io/FileDescriptor;JJ)V", kNative<unlockRegion>, jdk::kSince21},
    {"closeIntFD", "(I)V", kNative<closeChannelNumber>, jdk::kSince21},
    {"setDirect0", "(Ljava/io/FileDescriptor;)I", kNative<bypassPageCache>, jdk::kSince21},
    {"available0", "(Ljava/io/FileDescriptor;)I", kNative<availableInChannel>, jdk::k25},
    {"isOther0", "(Ljava/io/FileDescriptor;)Z", kNative<isSpecialFile>, jdk::k25},
};

DEMI_NATIVES(UnixDispatcher, "sun/nio/ch/UnixDispatcher") = {
    {"init", "()V", kDoNothing, jdk::kSince21},
    {"close0", "(Ljava/io/FileDescriptor;)V", kNative<closeFileDescriptor>, jdk::kSince21},
    {"preClose0", "(Ljava/io/FileDescriptor;)V", kNative<prepareToClose>, jdk::kSince21},
};

DEMI_NATIVES(SocketWriter, "sun/nio/ch/SocketDispatcher") = {
    {"write0", "(Ljava/io/FileDescriptor;JI)I", kNative<writeChannel>, jdk::kSince21},
    {"writev0", "(Ljava/io/FileDescriptor;JI)J", kNative<writeChannelGathered>, jdk::kSince21},
};

DEMI_NATIVES(FileKey, "sun/nio/ch/FileKey") = {
    {"initIDs", "()V", kDoNothing, jdk::kUpTo21},
    {"init", "(Ljava/io/FileDescriptor;)V", kNative<identifyFile>, jdk::kUpTo21},
    {"init", "(Ljava/io/FileDescriptor;[J)V", kNative<identifyFileInArray>, jdk::k25},
};

DEMI_NATIVES(NativeThread, "sun/nio/ch/NativeThread") = {
    {"init", "()V", kDoNothing},
    // If it were true, Java would wake the threads before prepareToClose.
    {"supportPendingSignals0", "()Z", kReturn<false>, jdk::kAll | jdk::kOptional},
    {"current", "()J", kNative<currentIoThread>, jdk::k17},
    {"current0", "()J", kNative<currentIoThread>, jdk::kSince21},
    {"signal", "(J)V", kNative<wakeIoThread>, jdk::k17},
    {"signal0", "(J)V", kNative<wakeIoThread>, jdk::kSince21},
};

}  // namespace demi
