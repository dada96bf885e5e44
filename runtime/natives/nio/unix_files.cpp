// UnixNativeDispatcher: opening, naming and listing files. Their attributes are in unix_attributes.cpp.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "runtime/natives/addresses.h"
#include "runtime/natives/files/directory_stream.h"
#include "runtime/natives/files/host_path.h"
#include "runtime/natives/files/transfers.h"
#include "runtime/natives/native.h"
#include "runtime/natives/nio/unix_exception.h"
#include "runtime/natives/nio/watch_service.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"

namespace demi {
namespace {

// 25 has fewer bits, and takes one of these for extended attributes.
int32_t unixCapabilities(JavaThread& /*thread*/) {
  constexpr int32_t kOpenAt = 1 << 1;
  constexpr int32_t kFutimes = 1 << 2;
  constexpr int32_t kFutimens = 1 << 3;
  constexpr int32_t kLutimes = 1 << 4;
  constexpr int32_t kExtendedAttributes = 1 << 5;
  constexpr int32_t kBirthTime = 1 << 16;
  return kOpenAt | kFutimes | kFutimens | kLutimes | kExtendedAttributes | kBirthTime;
}

Handle unixErrorText(JavaThread& thread, int32_t error) { return newBytesOf(thread, errorText(error)); }

Handle workingDirectory(JavaThread& thread) {
  std::array<char, PATH_MAX> buffer{};
  unixCall(thread, [&] { return getcwd(buffer.data(), PATH_MAX) != nullptr ? 0 : -1; });
  return newBytesOf(thread, buffer.data());
}

Handle readLink(JavaThread& thread, int64_t path) {
  std::string buffer(PATH_MAX, '\0');
  buffer.resize(
      readPath(thread, path, [&](const char* name) { return readlink(name, buffer.data(), PATH_MAX); }));
  return newBytesOf(thread, buffer);
}

Handle realPath(JavaThread& thread, int64_t path) {
  std::array<char, PATH_MAX> buffer{};
  readPath(thread, path, [&](const char* name) { return realpath(name, buffer.data()) != nullptr ? 0 : -1; });
  return newBytesOf(thread, buffer.data());
}

int32_t openAt(JavaThread& thread, int32_t directory, int64_t path, int32_t flags, int32_t mode) {
  return orUnixException(thread, HostPath::at(path, directory).open(thread, flags, mode));
}

int32_t openPath(JavaThread& thread, int64_t path, int32_t flags, int32_t mode) {
  return openAt(thread, AT_FDCWD, path, flags, mode);
}

int32_t duplicate(JavaThread& thread, int32_t descriptor) {
  return orUnixException(thread, makeDescriptor(thread, FileKind::Unknown,
                                                [&] { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); }));
}

void closeOrThrow(JavaThread& thread, int32_t descriptor) {
  orUnixException(thread, closeFile(thread, descriptor));
}

// In 17 its callers declare no exception.
void closeQuietly(JavaThread& thread, int32_t descriptor) { closeFile(thread, descriptor); }

template <CallResult (*transfer)(JavaThread&, int, void*, size_t)>
int32_t transferUninterrupted(JavaThread& thread, int32_t descriptor, int64_t buffer, int32_t size) {
  for (;;) {
    const CallResult result = transfer(thread, descriptor, pointerAt(buffer), size);
    if (result.error != EINTR) return orUnixException(thread, result);
  }
}

// The watch service reads its events this way.
int32_t readDescriptor(JavaThread& thread, int32_t descriptor, int64_t buffer, int32_t size) {
  const int32_t count = transferUninterrupted<readSome>(thread, descriptor, buffer, size);
  refundEndedWatches(thread, descriptor, {pointerAt<uint8_t>(buffer), static_cast<size_t>(count)});
  return count;
}

void makeLink(JavaThread& thread, int64_t existing, int64_t path) {
  changePath(thread, path, [&](const char* name) { return link(pointerAt<char>(existing), name); });
}

void makeSymbolicLink(JavaThread& thread, int64_t target, int64_t path) {
  changePath(thread, path, [&](const char* name) { return symlink(pointerAt<char>(target), name); });
}

void renameAt(JavaThread& thread, int32_t oldDirectory, int64_t oldName, int32_t newDirectory,
              int64_t newName) {
  changePath(thread, oldName, [&](const char* name) {
    return renameat(oldDirectory, name, newDirectory, pointerAt<char>(newName));
  });
}

void renamePath(JavaThread& thread, int64_t oldName, int64_t newName) {
  renameAt(thread, AT_FDCWD, oldName, AT_FDCWD, newName);
}

void unlinkAt(JavaThread& thread, int32_t directory, int64_t path, int32_t flags) {
  changePath(thread, path, [&](const char* name) { return unlinkat(directory, name, flags); });
}

void unlinkPath(JavaThread& thread, int64_t path) { unlinkAt(thread, AT_FDCWD, path, 0); }
void removeDirectory(JavaThread& thread, int64_t path) { unlinkAt(thread, AT_FDCWD, path, AT_REMOVEDIR); }

void makeDirectory(JavaThread& thread, int64_t path, int32_t mode) {
  changePath(thread, path, [&](const char* name) { return mkdir(name, mode); });
}

void makeNode(JavaThread& thread, int64_t path, int32_t mode, int64_t device) {
  changePath(thread, path, [&](const char* name) { return mknod(name, mode, device); });
}

int64_t directoryStreamOf(JavaThread& thread, int32_t descriptor) {
  const CallResult stream = openDirectoryStream(thread, descriptor);
  if (stream.failed()) throwUnixException(thread, stream.error);
  return stream.value;
}

int64_t directoryStreamAt(JavaThread& thread, int64_t path) {
  const int descriptor = openPath(thread, path, O_RDONLY | O_DIRECTORY, 0);
  const CallResult stream = openDirectoryStream(thread, descriptor);
  if (!stream.failed()) return stream.value;
  closeFile(thread, descriptor);
  throwUnixException(thread, stream.error);
}

void closeDirectoryStream(JavaThread& thread, int64_t stream) {
  closeFile(thread, dirfd(pointerAt<DIR>(stream)));
}

Handle nextDirectoryEntry(JavaThread& thread, int64_t stream) {
  const CallResult entry = readDirectoryStream(thread, pointerAt<DIR>(stream));
  if (entry.failed()) throwUnixException(thread, entry.error);
  return entry.value != 0 ? newBytesOf(thread, pointerAt<dirent>(entry.value)->d_name) : Handle();
}

// UnixCopyFile.transfer. Another thread cancels it by setting the int at `cancelled`.
void copyContents(JavaThread& thread, int32_t target, int32_t source, int64_t cancelled) {
  const TransferBuffer transfer(thread, 128 * kKB);
  const std::span<uint8_t> buffer = transfer.bytes();
  const int64_t address = addressOf(buffer.data());
  while (const int32_t count =
             transferUninterrupted<readSome>(thread, source, address, static_cast<int32_t>(buffer.size()))) {
    if (cancelled != 0 && __atomic_load_n(pointerAt<int32_t>(cancelled), __ATOMIC_RELAXED) != 0) {
      throwUnixException(thread, ECANCELED);
    }
    for (int32_t done = 0; done < count;)
      done += transferUninterrupted<writeSome>(thread, target, address + done, count - done);
  }
}

// Since 21, Java tries this first. It returns 0 once the file is copied.
int32_t copyDirectly(JavaThread& thread, int32_t target, int32_t source, int64_t cancelled) {
  copyContents(thread, target, source, cancelled);
  return 0;
}

void copyWithBuffer(JavaThread& thread, int32_t target, int32_t source, int64_t /*buffer*/, int32_t /*size*/,
                    int64_t cancelled) {
  copyContents(thread, target, source, cancelled);
}

int32_t adviseOnFile(JavaThread& thread, int32_t descriptor, int64_t offset, int64_t size, int32_t advice) {
  return unixCall(thread, [&] { return posix_fadvise(descriptor, offset, size, advice); });
}

}  // namespace

DEMI_NATIVES(UnixFiles, "sun/nio/fs/UnixNativeDispatcher") = {
    {"init", "()I", kNative<unixCapabilities>},
    {"strerror", "(I)[B", kNative<unixErrorText>},
    {"getcwd", "()[B", kNative<workingDirectory>},
    {"readlink0", "(J)[B", kNative<readLink>},
    {"realpath0", "(J)[B", kNative<realPath>},
    {"open0", "(JII)I", kNative<openPath>},
    {"openat0", "(IJII)I", kNative<openAt>},
    {"dup", "(I)I", kNative<duplicate>},
    {"close0", "(I)V", kNative<closeQuietly>, jdk::k17},
    {"close0", "(I)V", kNative<closeOrThrow>, jdk::kSince21},
    {"read", "(IJI)I", kNative<readDescriptor>, jdk::k17},
    {"read0", "(IJI)I", kNative<readDescriptor>, jdk::kSince21},
    {"write", "(IJI)I", kNative<transferUninterrupted<writeSome>>, jdk::k17},
    {"write0", "(IJI)I", kNative<transferUninterrupted<writeSome>>, jdk::kSince21},
    {"link0", "(JJ)V", kNative<makeLink>},
    {"symlink0", "(JJ)V", kNative<makeSymbolicLink>},
    {"rename0", "(JJ)V", kNative<renamePath>},
    {"renameat0", "(IJIJ)V", kNative<renameAt>},
    {"unlink0", "(J)V", kNative<unlinkPath>},
    {"unlinkat0", "(IJI)V", kNative<unlinkAt>},
    {"rmdir0", "(J)V", kNative<removeDirectory>},
    {"mkdir0", "(JI)V", kNative<makeDirectory>},
    {"mknod0", "(JIJ)V", kNative<makeNode>},
    {"opendir0", "(J)J", kNative<directoryStreamAt>},
    {"fdopendir", "(I)J", kNative<directoryStreamOf>},
    {"closedir", "(J)V", kNative<closeDirectoryStream>},
    {"readdir", "(J)[B", kNative<nextDirectoryEntry>, jdk::k17},
    {"readdir0", "(J)[B", kNative<nextDirectoryEntry>, jdk::kSince21},
};

DEMI_NATIVES(UnixCopyFile, "sun/nio/fs/UnixCopyFile") = {
    {"transfer", "(IIJ)V", kNative<copyContents>, jdk::k17},
};

DEMI_NATIVES(LinuxCopy, "sun/nio/fs/LinuxNativeDispatcher") = {
    {"directCopy0", "(IIJ)I", kNative<copyDirectly>, jdk::kSince21},
    {"posix_fadvise", "(IJJI)I", kNative<adviseOnFile>, jdk::kSince21},
};

DEMI_NATIVES(BufferedCopy, "sun/nio/fs/UnixFileSystem") = {
    {"bufferedCopy0", "(IIJIJ)V", kNative<copyWithBuffer>, jdk::kSince21},
};

}  // namespace demi
