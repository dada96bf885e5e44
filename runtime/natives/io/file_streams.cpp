// FileDescriptor, and the three classes of java.io that read and write through one.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/files/host_path.h"
#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/files/transfers.h"
#include "runtime/natives/native.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// More would not make a pipe, a device or the host's callback any faster.
constexpr size_t kLargestStreamBuffer = 256 * kKB;

// The java.io.FileDescriptor of a stream of any of the three classes.
Handle fileDescriptorOf(const Handle& stream) {
  if (isInstanceOf(stream, jdk::kFileOutputStream)) return getField(stream, jdk::kFileOutputStreamDescriptor);
  if (isInstanceOf(stream, jdk::kFileInputStream)) return getField(stream, jdk::kFileInputStreamDescriptor);
  return getField(stream, jdk::kRandomAccessFileDescriptor);
}

// The descriptor of a stream that is open.
class StreamDescriptor : public HeldDescriptor {
 public:
  StreamDescriptor(JavaThread& thread, const Handle& stream)
      : HeldDescriptor(thread, requireDescriptor(thread, stream)) {
    if (number() == -1) throwClosed(thread);
  }

 private:
  [[noreturn]] static void throwClosed(JavaThread& thread) { throwNew(thread, errors::kIo, "Stream Closed"); }

  static Handle requireDescriptor(JavaThread& thread, const Handle& stream) {
    Handle fileDescriptor = fileDescriptorOf(stream);
    if (!fileDescriptor) throwClosed(thread);
    return fileDescriptor;
  }
};

void openStream(JavaThread& thread, const Handle& stream, const Handle& name, int flags) {
  CallResult opened = HostPath::ofString(thread, name).open(thread, flags, DEFFILEMODE);
  const auto descriptor = static_cast<int32_t>(opened.value);
  if (!opened.failed() && thread.vm.hostResources().describe(descriptor).kind == FileKind::Folder) {
    closeFile(thread, descriptor);
    opened.error = EISDIR;
  }
  if (opened.failed()) {
    throwObject(thread, construct(thread, jdk::kNewFileNotFound, name,
                                  newStringFromUtf8(thread, errorText(opened.error))));
  }
  const Handle fileDescriptor = fileDescriptorOf(stream);
  setField(fileDescriptor, jdk::kFileDescriptorNumber, descriptor);
  setField(fileDescriptor, jdk::kFileDescriptorAppend, (flags & O_APPEND) != 0);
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

// Streams cannot be interrupted. A thread that is woken finds its stream closed, or else goes on.
size_t readStream(JavaThread& thread, const Handle& stream, void* buffer, size_t size) {
  for (;;) {
    const CallResult result = readSome(thread, StreamDescriptor(thread, stream).number(), buffer, size);
    if (result.error != EINTR) return orIoException(thread, result);
    // Process.destroy closes the stream under its reader, who expects to see the child's output end.
    if (isInstanceOf(stream, jdk::kProcessOutputPipe) &&
        getField(fileDescriptorOf(stream), jdk::kFileDescriptorNumber) == -1) {
      return 0;
    }
  }
}

void writeStream(JavaThread& thread, const Handle& stream, std::span<uint8_t> bytes) {
  while (!bytes.empty()) {
    const CallResult result =
        writeSome(thread, StreamDescriptor(thread, stream).number(), bytes.data(), bytes.size());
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

// Polls between the slices, so `copy` must find its array anew each time.
void copyInSlices(JavaThread& thread, size_t size, FunctionRef<void(size_t done, size_t count)> copy) {
  constexpr size_t kSlice = 4 * kMB;
  size_t done = 0;
  for (; size - done > kSlice; done += kSlice) {
    copy(done, kSlice);
    thread.poll();
  }
  copy(done, size - done);
}

int32_t readIntoArray(JavaThread& thread, const Handle& stream, const Handle& array, int32_t offset,
                      int32_t length) {
  checkTransferBounds(thread, array, offset, length);
  if (length == 0) return 0;
  const auto wanted = static_cast<size_t>(length);
  const auto file = [&] {
    return thread.vm.hostResources().describe(StreamDescriptor(thread, stream).number());
  };
  const bool needsLargeBuffer = wanted > kLargestStreamBuffer && file().kind == FileKind::Stored;
  const TransferBuffer transfer(
      thread, std::min(wanted, needsLargeBuffer ? kLargestStoredRead : kLargestStreamBuffer));
  const std::span<uint8_t> buffer = transfer.bytes();
  size_t total = 0;
  size_t count = 0;
  // Programs count on a file filling their array in one call.
  do {
    count = readStream(thread, stream, buffer.data(), std::min(wanted - total, buffer.size()));
    copyInSlices(thread, count, [&](size_t done, size_t size) {
      array.elements<uint8_t>().subspan(offset + total + done, size).copyFrom(buffer.data() + done);
    });
    total += count;
  } while (count == buffer.size() && total < wanted && !file().isStream());
  return total == 0 ? -1 : static_cast<int32_t>(total);
}

void writeOneByte(JavaThread& thread, const Handle& stream, int32_t value) {
  auto byte = static_cast<uint8_t>(value);
  writeStream(thread, stream, {&byte, 1});
}

// For when there is no memory for a copy. The array must not move, so pauses wait for the system.
void writeInPlace(JavaThread& thread, const Handle& stream, const Handle& array, size_t offset,
                  size_t length) {
  while (length != 0) {
    thread.poll();
    const StreamDescriptor descriptor(thread, stream);
    const int64_t written = growingCall(thread, static_cast<int64_t>(length), [&] {
      const NoSafepointScope noSafepoint;
      return TEMP_FAILURE_RETRY(
          write(descriptor.number(), array.elements<uint8_t>().data().raw(noSafepoint) + offset, length));
    });
    orIoException(thread, {.value = written, .error = written < 0 ? errno : 0});
    offset += written;
    length -= written;
  }
}

// A stored file gets all of it in one system call, so that it does not mix with what others append.
void writeFromArray(JavaThread& thread, const Handle& stream, const Handle& array, int32_t offset,
                    int32_t length) {
  checkTransferBounds(thread, array, offset, length);
  const auto wanted = static_cast<size_t>(length);
  const auto isStored = [&] {
    return describeForWriting(thread, StreamDescriptor(thread, stream).number()).kind == FileKind::Stored;
  };
  const TransferBuffer transfer(thread,
                                wanted <= kLargestStreamBuffer || isStored() ? wanted : kLargestStreamBuffer);
  if (transfer.bytes().size() < wanted && isStored()) {
    writeInPlace(thread, stream, array, offset, wanted);
    return;
  }
  for (size_t total = 0; total < wanted; total += transfer.bytes().size()) {
    const std::span<uint8_t> buffer =
        transfer.bytes().first(std::min(wanted - total, transfer.bytes().size()));
    copyInSlices(thread, buffer.size(), [&](size_t done, size_t size) {
      array.elements<uint8_t>().subspan(offset + total + done, size).copyTo(buffer.data() + done);
    });
    writeStream(thread, stream, buffer);
  }
}

// FileOutputStream also tells whether it appends, which its descriptor knows already.
void outputOneByte(JavaThread& thread, const Handle& stream, int32_t value, bool /*append*/) {
  writeOneByte(thread, stream, value);
}

void outputFromArray(JavaThread& thread, const Handle& stream, const Handle& array, int32_t offset,
                     int32_t length, bool /*append*/) {
  writeFromArray(thread, stream, array, offset, length);
}

int64_t seekStream(JavaThread& thread, const Handle& stream, int64_t offset, int origin) {
  return orIoException(thread,
                       seekOpenFile(thread, StreamDescriptor(thread, stream).number(), offset, origin));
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
  return orIoException(thread, sizeOfFile(thread, StreamDescriptor(thread, stream).number()));
}

void setStreamLength(JavaThread& thread, const Handle& stream, int64_t length) {
  const int64_t position = streamPosition(thread, stream);
  orIoException(thread, truncateOpenFile(thread, StreamDescriptor(thread, stream).number(), length));
  if (position > length) setStreamPosition(thread, stream, length);
}

int32_t availableInStream(JavaThread& thread, const Handle& stream) {
  return static_cast<int32_t>(
      orIoException(thread, bytesAvailable(thread, StreamDescriptor(thread, stream).number())));
}

bool isRegularFile(JavaThread& thread, const Handle& /*stream*/, const Handle& fileDescriptor) {
  const HeldDescriptor descriptor(thread, fileDescriptor);
  struct stat status{};
  systemCall(thread, [&] { return fstat(descriptor.number(), &status); });
  return S_ISREG(status.st_mode);
}

void syncDescriptor(JavaThread& thread, const Handle& fileDescriptor) {
  const HeldDescriptor descriptor(thread, fileDescriptor);
  if (systemCall(thread, [&] { return fsync(descriptor.number()); }).failed()) {
    throwObject(thread, construct(thread, jdk::kNewSyncFailedException, newString(thread, "sync failed")));
  }
}

void closeDescriptorNumber(JavaThread& thread, int32_t descriptor, int64_t /*windowsHandle*/) {
  orIoException(thread, closeFile(thread, descriptor));
}

bool isAppending(JavaThread& /*thread*/, int32_t descriptor) {
  const int flags = fcntl(descriptor, F_GETFL);
  return flags != -1 && (flags & O_APPEND) != 0;
}

}  // namespace

DEMI_NATIVES(FileDescriptor, "java/io/FileDescriptor") = {
    {"initIDs", "()V", kDoNothing},
    {"getHandle", "(I)J", kReturn<int64_t{-1}>},  // only Windows has handles
    {"getAppend", "(I)Z", kNative<isAppending>},
    {"sync", "()V", kNative<syncDescriptor>, jdk::k17},
    {"sync0", "()V", kNative<syncDescriptor>, jdk::kSince21},
    {"close0", "()V", kNative<closeFileDescriptor>},
};

DEMI_NATIVES(FileCleanable, "java/io/FileCleanable") = {
    {"cleanupClose0", "(IJ)V", kNative<closeDescriptorNumber>},
};

DEMI_NATIVES(FileInputStream, "java/io/FileInputStream") = {
    {"initIDs", "()V", kDoNothing},
    {"open0", "(Ljava/lang/String;)V", kNative<openForReading>},
    {"read0", "()I", kNative<readOneByte>},
    {"readBytes", "([BII)I", kNative<readIntoArray>},
    {"length0", "()J", kNative<streamLength>},
    {"position0", "()J", kNative<streamPosition>},
    {"skip0", "(J)J", kNative<skipInStream>},
    {"available0", "()I", kNative<availableInStream>},
    {"isRegularFile0", "(Ljava/io/FileDescriptor;)Z", kNative<isRegularFile>, jdk::k25},
};

DEMI_NATIVES(FileOutputStream, "java/io/FileOutputStream") = {
    {"initIDs", "()V", kDoNothing},
    {"open0", "(Ljava/lang/String;Z)V", kNative<openForWriting>},
    {"write", "(IZ)V", kNative<outputOneByte>},
    {"writeBytes", "([BIIZ)V", kNative<outputFromArray>},
};

DEMI_NATIVES(RandomAccessFile, "java/io/RandomAccessFile") = {
    {"initIDs", "()V", kDoNothing},
    {"open0", "(Ljava/lang/String;I)V", kNative<openForRandomAccess>},
    {"read0", "()I", kNative<readOneByte>},
    {"readBytes", "([BII)I", kNative<readIntoArray>, jdk::k17},
    {"readBytes0", "([BII)I", kNative<readIntoArray>, jdk::kSince21},
    {"write0", "(I)V", kNative<writeOneByte>},
    {"writeBytes", "([BII)V", kNative<writeFromArray>, jdk::k17},
    {"writeBytes0", "([BII)V", kNative<writeFromArray>, jdk::kSince21},
    {"getFilePointer", "()J", kNative<streamPosition>},
    {"seek0", "(J)V", kNative<setStreamPosition>},
    {"length", "()J", kNative<streamLength>, jdk::k17},
    {"length0", "()J", kNative<streamLength>, jdk::kSince21},
    {"setLength", "(J)V", kNative<setStreamLength>, jdk::k17},
    {"setLength0", "(J)V", kNative<setStreamLength>, jdk::kSince21},
};

}  // namespace demi
