// What java.io.File asks of the file system. Most of it answers false or 0 instead of throwing.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "core/base/clock.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/natives/addresses.h"
#include "runtime/natives/files/directory_stream.h"
#include "runtime/natives/files/host_path.h"
#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/native.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/os/canonical_path.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

constexpr int64_t kMillisInSecond = kNanosPerSecond / kNanosPerMilli;

// A file that the VM may not read is one that is not there, as class loaders expect when they look around.
bool succeedsOn(JavaThread& thread, const Handle& file, FunctionRef<int64_t(const char*)> call) {
  return !HostPath::ofFile(thread, file).call(thread, FileUse::Read, call).failed();
}

// A bare false would not tell that a grant is missing.
bool changesFile(JavaThread& thread, const Handle& file, FunctionRef<int64_t(const char*)> call) {
  const HostPath path = HostPath::ofFile(thread, file);
  const CallResult result = path.call(thread, FileUse::Change, call);
  if (result.error == kFilesNotGranted)
    throwNew(thread, errors::kSecurity, "{}: {}", path.text(), errorText(result.error));
  return !result.failed();
}

// All zeros for a file that cannot be reached.
struct stat statusOfFile(JavaThread& thread, const Handle& file) {
  struct stat status{};
  succeedsOn(thread, file, [&](const char* name) { return stat(name, &status); });
  return status;
}

Handle canonicalPath(JavaThread& thread, const Handle& /*self*/, const Handle& name) {
  CanonicalPath canonical{};
  orIoException(thread, HostPath::ofString(thread, name).call(thread, FileUse::Read, [&](const char* path) {
    canonical = canonicalPathOf(path);
    errno = canonical.prefixError;
    return errno == 0 ? 0 : -1;
  }));
  return newStringFromUtf8(thread, canonical.text);
}

int32_t fileAttributeBits(JavaThread& thread, const Handle& /*self*/, const Handle& file) {
  constexpr int32_t kExists = 1;
  constexpr int32_t kRegular = 2;
  constexpr int32_t kDirectory = 4;
  const mode_t mode = statusOfFile(thread, file).st_mode;
  if (mode == 0) return 0;
  return kExists | (S_ISREG(mode) ? kRegular : 0) | (S_ISDIR(mode) ? kDirectory : 0);
}

// Java's access bits are those of R_OK, W_OK and X_OK, and so those of a mode's last digit.
bool mayAccessFile(JavaThread& thread, const Handle& /*self*/, const Handle& file, int32_t bits) {
  const FileUse use = (bits & W_OK) != 0 ? FileUse::Change : FileUse::Read;
  return !HostPath::ofFile(thread, file)
              .call(thread, use, [&](const char* name) { return access(name, bits); })
              .failed();
}

bool changeFileMode(JavaThread& thread, const Handle& file, mode_t bits, bool enable) {
  return changesFile(thread, file, [&](const char* name) {
    struct stat status{};
    return stat(name, &status) == 0 ? chmod(name, enable ? status.st_mode | bits : status.st_mode & ~bits)
                                    : -1;
  });
}

bool setFilePermission(JavaThread& thread, const Handle& /*self*/, const Handle& file, int32_t bits,
                       bool enable, bool ownerOnly) {
  return changeFileMode(thread, file, bits * (ownerOnly ? S_IXUSR : S_IXUSR | S_IXGRP | S_IXOTH), enable);
}

bool setFileReadOnly(JavaThread& thread, const Handle& /*self*/, const Handle& file) {
  return changeFileMode(thread, file, S_IWUSR | S_IWGRP | S_IWOTH, false);
}

int64_t fileModifiedMillis(JavaThread& thread, const Handle& /*self*/, const Handle& file) {
  const timespec time = statusOfFile(thread, file).st_mtim;
  return (time.tv_sec * kMillisInSecond) + (time.tv_nsec / kNanosPerMilli);
}

bool setFileModifiedMillis(JavaThread& thread, const Handle& /*self*/, const Handle& file, int64_t millis) {
  const std::array<timespec, 2> times{
      {{.tv_nsec = UTIME_OMIT},
       {.tv_sec = millis / kMillisInSecond, .tv_nsec = millis % kMillisInSecond * kNanosPerMilli}}};
  return changesFile(thread, file,
                     [&](const char* name) { return utimensat(AT_FDCWD, name, times.data(), 0); });
}

int64_t fileLength(JavaThread& thread, const Handle& /*self*/, const Handle& file) {
  return statusOfFile(thread, file).st_size;
}

bool createFileExclusively(JavaThread& thread, const Handle& /*self*/, const Handle& name) {
  const HostPath path = HostPath::ofString(thread, name);
  if (path.text() == "/") return false;
  const CallResult opened = path.open(thread, O_RDWR | O_CREAT | O_EXCL, DEFFILEMODE);
  if (opened.error == EEXIST) return false;
  orIoException(thread, closeFile(thread, static_cast<int>(orIoException(thread, opened))));
  return true;
}

bool deleteFile(JavaThread& thread, const Handle& /*self*/, const Handle& file) {
  return changesFile(thread, file, [](const char* name) { return std::remove(name); });
}

bool createDirectory(JavaThread& thread, const Handle& /*self*/, const Handle& file) {
  return changesFile(thread, file, [](const char* name) { return mkdir(name, ACCESSPERMS); });
}

bool renameFile(JavaThread& thread, const Handle& /*self*/, const Handle& from, const Handle& to) {
  const HostPath target = HostPath::ofFile(thread, to);
  return target.fault() == 0 && changesFile(thread, from, [&](const char* name) {
           return std::rename(name, target.text().c_str());
         });
}

Handle resizedNames(JavaThread& thread, const Handle& names, int32_t count, int32_t capacity) {
  const Handle resized = newObjectArray(thread, thread.vm.jdk()[jdk::kString], capacity);
  for (int32_t i = 0; i < count; ++i) resized.setElement(i, names.element(i));
  return resized;
}

// The names go straight to the heap, which has a limit.
Handle listNames(JavaThread& thread, DIR* stream) {
  int32_t count = 0;
  Handle names = resizedNames(thread, {}, count, 16);
  for (;;) {
    const CallResult entry = readDirectoryStream(thread, stream);
    if (entry.failed() || entry.value == 0) return resizedNames(thread, names, count, count);
    const std::string_view name = pointerAt<dirent>(entry.value)->d_name;
    if (name == "." || name == "..") continue;
    if (count == names.length()) names = resizedNames(thread, names, count, 2 * count);
    names.setElement(count++, newStringFromUtf8(thread, name));
  }
}

Handle listDirectory(JavaThread& thread, const Handle& /*self*/, const Handle& directory) {
  const CallResult opened = HostPath::ofFile(thread, directory).open(thread, O_RDONLY | O_DIRECTORY, 0);
  if (opened.failed()) return {};
  const auto descriptor = static_cast<int>(opened.value);
  Handle names;
  const bool isListed = completes(thread, [&] {
    const CallResult stream = openDirectoryStream(thread, descriptor);
    if (stream.error == ENOMEM) throwNativeMemoryLimit(thread);
    if (!stream.failed()) names = listNames(thread, pointerAt<DIR>(stream.value));
  });
  closeFile(thread, descriptor);
  if (!isListed) throw PendingException{};
  return names;
}

int64_t fileSystemSpace(JavaThread& thread, const Handle& /*self*/, const Handle& file, int32_t which) {
  struct statvfs status{};
  succeedsOn(thread, file, [&](const char* name) { return statvfs(name, &status); });
  const std::array totalFreeAndUsable{status.f_blocks, status.f_bfree, status.f_bavail};
  return static_cast<int64_t>(totalFreeAndUsable[which % totalFreeAndUsable.size()] * status.f_frsize);
}

int64_t longestFileName(JavaThread& thread, const Handle& /*self*/, const Handle& directory) {
  if (!directory) return NAME_MAX;
  const CallResult length =
      HostPath::ofString(thread, directory).call(thread, FileUse::Read, [](const char* name) {
        errno = EINVAL;  // it stays as it is if there is no limit
        return pathconf(name, _PC_NAME_MAX);
      });
  return length.failed() ? NAME_MAX : length.value;
}

}  // namespace

DEMI_NATIVES(UnixFileSystem, "java/io/UnixFileSystem") = {
    {"initIDs", "()V", kDoNothing},
    {"canonicalize0", "(Ljava/lang/String;)Ljava/lang/String;", kNative<canonicalPath>},
    {"getBooleanAttributes0", "(Ljava/io/File;)I", kNative<fileAttributeBits>},
    {"checkAccess", "(Ljava/io/File;I)Z", kNative<mayAccessFile>, jdk::k17},
    {"checkAccess0", "(Ljava/io/File;I)Z", kNative<mayAccessFile>, jdk::kSince21},
    {"setPermission", "(Ljava/io/File;IZZ)Z", kNative<setFilePermission>, jdk::k17},
    {"setPermission0", "(Ljava/io/File;IZZ)Z", kNative<setFilePermission>, jdk::kSince21},
    {"setReadOnly", "(Ljava/io/File;)Z", kNative<setFileReadOnly>, jdk::k17},
    {"setReadOnly0", "(Ljava/io/File;)Z", kNative<setFileReadOnly>, jdk::kSince21},
    {"getLastModifiedTime", "(Ljava/io/File;)J", kNative<fileModifiedMillis>, jdk::k17},
    {"getLastModifiedTime0", "(Ljava/io/File;)J", kNative<fileModifiedMillis>, jdk::kSince21},
    {"setLastModifiedTime", "(Ljava/io/File;J)Z", kNative<setFileModifiedMillis>, jdk::k17},
    {"setLastModifiedTime0", "(Ljava/io/File;J)Z", kNative<setFileModifiedMillis>, jdk::kSince21},
    {"getLength", "(Ljava/io/File;)J", kNative<fileLength>, jdk::k17},
    {"getLength0", "(Ljava/io/File;)J", kNative<fileLength>, jdk::kSince21},
    {"createFileExclusively", "(Ljava/lang/String;)Z", kNative<createFileExclusively>, jdk::k17},
    {"createFileExclusively0", "(Ljava/lang/String;)Z", kNative<createFileExclusively>, jdk::kSince21},
    {"delete0", "(Ljava/io/File;)Z", kNative<deleteFile>},
    {"createDirectory", "(Ljava/io/File;)Z", kNative<createDirectory>, jdk::k17},
    {"createDirectory0", "(Ljava/io/File;)Z", kNative<createDirectory>, jdk::kSince21},
    {"rename0", "(Ljava/io/File;Ljava/io/File;)Z", kNative<renameFile>},
    {"list", "(Ljava/io/File;)[Ljava/lang/String;", kNative<listDirectory>, jdk::k17},
    {"list0", "(Ljava/io/File;)[Ljava/lang/String;", kNative<listDirectory>, jdk::kSince21},
    {"getSpace", "(Ljava/io/File;I)J", kNative<fileSystemSpace>, jdk::k17},
    {"getSpace0", "(Ljava/io/File;I)J", kNative<fileSystemSpace>, jdk::kSince21},
    {"getNameMax0", "(Ljava/lang/String;)J", kNative<longestFileName>},
};

}  // namespace demi
