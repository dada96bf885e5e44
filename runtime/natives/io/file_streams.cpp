// FileDescriptor, and the three classes of java.io that read and write through one.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "runtime/natives/io/host_path.h"
#include "runtime/natives/io/host_resources.h"
#include "runtime/natives/io/system_calls.h"
#include "runtime/natives/native.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"

namespace demi {
namespace {

// An array may move while its thread blocks, so its bytes pass through a buffer of at most this size.
constexpr int32_t kTransferSize = 256 * kKB;

int openDescriptorOf(JavaThread& thread, const Handle& stream) {
  const auto fileDescriptor = getField<Handle>(stream, "fd");
  const int descriptor = fileDescriptor ? descriptorNumber(thread, fileDescriptor) : -1;
  if (descriptor == -1) throwNew(thread, errors::kIo, "Stream Closed");
  return descriptor;
}

void openStream(JavaThread& thread, const Handle& stream, const Handle& name, int flags) {
  const HostPath path = HostPath::ofString(thread, name);
  CallResult opened = path.open(thread, flags, DEFFILEMODE);
  const auto descriptor = static_cast<int32_t>(opened.value);
  if (struct stat status{}; !opened.failed() && fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode)) {
    closeFile(thread, descriptor);
    opened.error = EISDIR;
  }
  if (opened.failed())
    throwNew(thread, errors::kFileNotFound, "{} ({})", path.text(), errorText(opened.error));
  const auto fileDescriptor = getField<Handle>(stream, "fd");
  setField(fileDescriptor, "fd", descriptor);
  setField(fileDescriptor, "append", (flags & O_APPEND) != 0);
}

void openForReading(JavaThread& thread, const Handle& stream, const Handle& name) {
  openStream(thread, stream, name, O_RDONLY);
}

void openForWriting(JavaThread& thread, const Handle& stream, const Handle& name, bool append) {
  openStream(thread, stream, name, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC));
}

void openForRandomAccess(JavaThread& thread, const Handle& file, const Handle& name, int32_t mode) {
  constexpr int32_t kReadWrite = 2;
  constexpr int32_t kSync = 4;
  constexpr int32_t kDataSync = 8;
  int flags = (mode & kReadWrite) != 0 ? O_RDWR | O_CREAT : O_RDONLY;
  if ((mode & kSync) != 0) flags |= O_SYNC;
  if ((mode & kDataSync) != 0) flags |= O_DSYNC;
  openStream(thread, file, name, flags);
}

// Streams cannot be interrupted, so a wake-up that was meant for a channel is passed over.
int32_t readStream(JavaThread& thread, const Handle& stream, void* buffer, int32_t size) {
  for (;;) {
    const CallResult result = readSome(thread, openDescriptorOf(thread, stream), buffer, size);
    if (result.error != EINTR) return static_cast<int32_t>(orIoException(thread, result));
  }
}

void writeStream(JavaThread& thread, const Handle& stream, std::span<uint8_t> bytes) {
  while (!bytes.empty()) {
    const CallResult result = writeSome(thread, openDescriptorOf(thread, stream), bytes.data(), bytes.size());
    if (result.error != EINTR) bytes = bytes.subspan(orIoException(thread, result));
  }
}

void checkTransferBounds(JavaThread& thread, const Handle& array, int32_t offset, int32_t length) {
  const int32_t size = requireNonNull(thread, array).length();
  if (offset < 0 || length < 0 || length > size - offset) throwNew(thread, errors::kIndexOutOfBounds);
}

int32_t readOneByte(JavaThread& thread, const Handle& stream) {
  uint8_t byte = 0;
  return readStream(thread, stream, &byte, 1) == 1 ? byte : -1;
}

int32_t readIntoArray(JavaThread& thread, const Handle& stream, const Handle& array, int32_t offset,
                      int32_t length) {
  checkTransferBounds(thread, array, offset, length);
  if (length == 0) return 0;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would be zeroed first
  const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(std::min(length, kTransferSize));
  int32_t total = 0;
  int32_t count = 0;
  // Programs count on a file filling their array in one call.
  do {
    count = readStream(thread, stream, buffer.get(), std::min(length - total, kTransferSize));
    std::memcpy(array.elements<uint8_t>().data() + offset + total, buffer.get(), count);
    total += count;
  } while (count == kTransferSize && total < length &&
           !HostResources::of(thread).mayBlock(openDescriptorOf(thread, stream)));
  return total == 0 ? -1 : total;
}

void writeOneByte(JavaThread& thread, const Handle& stream, int32_t value) {
  auto byte = static_cast<uint8_t>(value);
  writeStream(thread, stream, {&byte, 1});
}

void writeFromArray(JavaThread& thread, const Handle& stream, const Handle& array, int32_t offset,
                    int32_t length) {
  checkTransferBounds(thread, array, offset, length);
  std::vector<uint8_t> buffer;
  for (int32_t done = 0; done < length; done += static_cast<int32_t>(buffer.size())) {
    const auto part =
        array.elements<uint8_t>().subspan(offset + done, std::min(length - done, kTransferSize));
    buffer.assign(part.begin(), part.end());
    writeStream(thread, stream, buffer);
  }
}

int64_t seekStream(JavaThread& thread, const Handle& stream, int64_t offset, int origin) {
  return orIoException(thread, seekOpenFile(thread, openDescriptorOf(thread, stream), offset, origin));
}

int64_t streamPosition(JavaThread& thread, const Handle& stream) {
  return seekStream(thread, stream, 0, SEEK_CUR);
}

void setStreamPosition(JavaThread& thread, const Handle& stream, int64_t position) {
  seekStream(thread, stream, position, SEEK_SET);
}

int64_t skipInStream(JavaThread& thread, const Handle& stream, int64_t count) {
  const int64_t start = streamPosition(thread, stream);
  return seekStream(thread, stream, count, SEEK_CUR) - start;
}

int64_t streamLength(JavaThread& thread, const Handle& stream) {
  return orIoException(thread, sizeOfFile(thread, openDescriptorOf(thread, stream)));
}

void setStreamLength(JavaThread& thread, const Handle& stream, int64_t length) {
  const int64_t position = streamPosition(thread, stream);
  const int descriptor = openDescriptorOf(thread, stream);
  orIoException(thread, changeOpenFile(thread, [&] { return ftruncate(descriptor, length); }));
  if (position > length) setStreamPosition(thread, stream, length);
}

int32_t availableInStream(JavaThread& thread, const Handle& stream) {
  const int descriptor = openDescriptorOf(thread, stream);
  if (int count = 0;
      HostResources::of(thread).mayBlock(descriptor) && ioctl(descriptor, FIONREAD, &count) == 0) {
    return count;
  }
  const int64_t rest = streamLength(thread, stream) - streamPosition(thread, stream);
  return static_cast<int32_t>(std::clamp<int64_t>(rest, 0, INT32_MAX));
}

void syncDescriptor(JavaThread& thread, const Handle& fileDescriptor) {
  const int descriptor = descriptorNumber(thread, fileDescriptor);
  if (systemCall(thread, [&] { return fsync(descriptor); }).failed()) {
    throwNew(thread, "java/io/SyncFailedException", "sync failed");
  }
}

void closeDescriptorNumber(JavaThread& thread, int32_t descriptor) {
  orIoException(thread, closeFile(thread, descriptor));
}

void closeDescriptor(JavaThread& thread, const Handle& fileDescriptor) {
  const int descriptor = descriptorNumber(thread, fileDescriptor);
  setField<int32_t>(fileDescriptor, "fd", -1);
  closeDescriptorNumber(thread, descriptor);
}

int64_t noWindowsHandle(JavaThread& /*thread*/) { return -1; }

bool isAppending(JavaThread& /*thread*/, int32_t descriptor) {
  const int flags = fcntl(descriptor, F_GETFL);
  return flags != -1 && (flags & O_APPEND) != 0;
}

constexpr auto kFileDescriptorMethods = std::to_array<NativeMethod>({
    {"initIDs", "()V", doNothing},
    {"getHandle", "(I)J", kNative<noWindowsHandle>},
    {"getAppend", "(I)Z", kNative<isAppending>},
    {"sync", "()V", kNative<syncDescriptor>},
    {"close0", "()V", kNative<closeDescriptor>},
});

constexpr auto kFileCleanableMethods = std::to_array<NativeMethod>({
    {"cleanupClose0", "(IJ)V", kNative<closeDescriptorNumber>},
});

constexpr auto kFileInputStreamMethods = std::to_array<NativeMethod>({
    {"initIDs", "()V", doNothing},
    {"open0", "(Ljava/lang/String;)V", kNative<openForReading>},
    {"read0", "()I", kNative<readOneByte>},
    {"readBytes", "([BII)I", kNative<readIntoArray>},
    {"length0", "()J", kNative<streamLength>},
    {"position0", "()J", kNative<streamPosition>},
    {"skip0", "(J)J", kNative<skipInStream>},
    {"available0", "()I", kNative<availableInStream>},
});

constexpr auto kFileOutputStreamMethods = std::to_array<NativeMethod>({
    {"initIDs", "()V", doNothing},
    {"open0", "(Ljava/lang/String;Z)V", kNative<openForWriting>},
    {"write", "(IZ)V", kNative<writeOneByte>},
    {"writeBytes", "([BIIZ)V", kNative<writeFromArray>},
});

constexpr auto kRandomAccessFileMethods = std::to_array<NativeMethod>({
    {"initIDs", "()V", doNothing},
    {"open0", "(Ljava/lang/String;I)V", kNative<openForRandomAccess>},
    {"read0", "()I", kNative<readOneByte>},
    {"readBytes", "([BII)I", kNative<readIntoArray>},
    {"write0", "(I)V", kNative<writeOneByte>},
    {"writeBytes", "([BII)V", kNative<writeFromArray>},
    {"getFilePointer", "()J", kNative<streamPosition>},
    {"seek0", "(J)V", kNative<setStreamPosition>},
    {"length", "()J", kNative<streamLength>},
    {"setLength", "(J)V", kNative<setStreamLength>},
});

}  // namespace

extern constinit const NativeClass kFileDescriptorNatives{"java/io/FileDescriptor", kFileDescriptorMethods};
extern constinit const NativeClass kFileCleanableNatives{"java/io/FileCleanable", kFileCleanableMethods};
extern constinit const NativeClass kFileInputStreamNatives{"java/io/FileInputStream",
                                                           kFileInputStreamMethods};
extern constinit const NativeClass kFileOutputStreamNatives{"java/io/FileOutputStream",
                                                            kFileOutputStreamMethods};
extern constinit const NativeClass kRandomAccessFileNatives{"java/io/RandomAccessFile",
                                                            kRandomAccessFileMethods};

}  // namespace demi
