// UnixNativeDispatcher: the status, owners, modes, times and extended attributes of files.
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <optional>

#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "runtime/natives/addresses.h"
#include "runtime/natives/files/host_path.h"
#include "runtime/natives/native.h"
#include "runtime/natives/nio/unix_exception.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

statx_timestamp timestampOf(const timespec& time) {
  return {.tv_sec = time.tv_sec, .tv_nsec = static_cast<uint32_t>(time.tv_nsec)};
}

// Only statx tells when a file was made, but sandboxes that do not know it refuse it, with any error they
// like.
int queryStatus(int directory, const char* name, int flags, struct statx& status) {
  if (statx(directory, name, flags, STATX_BASIC_STATS | STATX_BTIME, &status) == 0) return 0;
  struct stat plain{};
  if (errno == ENOENT || fstatat(directory, name, &plain, flags) != 0) return -1;
  status.stx_mask = STATX_BASIC_STATS;
  status.stx_mode = static_cast<uint16_t>(plain.st_mode);
  status.stx_nlink = static_cast<uint32_t>(plain.st_nlink);
  status.stx_uid = plain.st_uid;
  status.stx_gid = plain.st_gid;
  status.stx_ino = plain.st_ino;
  status.stx_size = plain.st_size;
  status.stx_dev_major = major(plain.st_dev);
  status.stx_dev_minor = minor(plain.st_dev);
  status.stx_rdev_major = major(plain.st_rdev);
  status.stx_rdev_minor = minor(plain.st_rdev);
  status.stx_atime = timestampOf(plain.st_atim);
  status.stx_mtime = timestampOf(plain.st_mtim);
  status.stx_ctime = timestampOf(plain.st_ctim);
  return 0;
}

void storeStatus(const Handle& attributes, const struct statx& status) {
  const statx_timestamp& birth = (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_mtime;
  setField<int32_t>(attributes, jdk::kStatMode, status.stx_mode);
  setField<int32_t>(attributes, jdk::kStatNlink, status.stx_nlink);
  setField<int32_t>(attributes, jdk::kStatUid, status.stx_uid);
  setField<int32_t>(attributes, jdk::kStatGid, status.stx_gid);
  setField<int64_t>(attributes, jdk::kStatIno, status.stx_ino);
  setField<int64_t>(attributes, jdk::kStatDev, makedev(status.stx_dev_major, status.stx_dev_minor));
  setField<int64_t>(attributes, jdk::kStatRdev, makedev(status.stx_rdev_major, status.stx_rdev_minor));
  setField<int64_t>(attributes, jdk::kStatSize, status.stx_size);
  setField<int64_t>(attributes, jdk::kStatAtimeSec, status.stx_atime.tv_sec);
  setField<int64_t>(attributes, jdk::kStatAtimeNsec, status.stx_atime.tv_nsec);
  setField<int64_t>(attributes, jdk::kStatMtimeSec, status.stx_mtime.tv_sec);
  setField<int64_t>(attributes, jdk::kStatMtimeNsec, status.stx_mtime.tv_nsec);
  setField<int64_t>(attributes, jdk::kStatCtimeSec, status.stx_ctime.tv_sec);
  setField<int64_t>(attributes, jdk::kStatCtimeNsec, status.stx_ctime.tv_nsec);
  setField<int64_t>(attributes, jdk::kStatBirthtimeSec, birth.tv_sec);
  // Earlier updates of 17 lack it.
  if (jdkOf(attributes)[jdk::kStatBirthtimeNsec] != 0)
    setField<int64_t>(attributes, jdk::kStatBirthtimeNsec, birth.tv_nsec);
  if (jdkOf(attributes)[jdk::kStatHasBirthtime] != 0) setField(attributes, jdk::kStatHasBirthtime, true);
}

// Returns errno.
int32_t tryStatusAt(JavaThread& thread, int32_t directory, int64_t path, int32_t flags,
                    const Handle& attributes) {
  struct statx status{};
  const CallResult result = HostPath::at(path, directory).call(thread, FileUse::Read, [&](const char* name) {
    return queryStatus(directory, name, flags, status);
  });
  if (!result.failed()) storeStatus(attributes, status);
  return result.error;
}

void statusAt(JavaThread& thread, int32_t directory, int64_t path, int32_t flags, const Handle& attributes) {
  if (const int error = tryStatusAt(thread, directory, path, flags, attributes))
    throwUnixException(thread, error);
}

int32_t tryStatusOfPath(JavaThread& thread, int64_t path, const Handle& attributes) {
  return tryStatusAt(thread, AT_FDCWD, path, 0, attributes);
}

template <int32_t kFlags>
void statusOfPath(JavaThread& thread, int64_t path, const Handle& attributes) {
  statusAt(thread, AT_FDCWD, path, kFlags, attributes);
}

void statusOfDescriptor(JavaThread& thread, int32_t descriptor, const Handle& attributes) {
  struct statx status{};
  unixCall(thread, [&] { return queryStatus(descriptor, "", AT_EMPTY_PATH, status); });
  storeStatus(attributes, status);
}

int32_t modeOrZero(JavaThread& thread, int64_t address) {
  struct stat status{};
  HostPath::at(address).call(thread, FileUse::Read, [&](const char* name) { return stat(name, &status); });
  return static_cast<int32_t>(status.st_mode);
}

bool pathExists(JavaThread& thread, int64_t path) { return modeOrZero(thread, path) != 0; }

// Returns errno.
int32_t tryPathAccess(JavaThread& thread, int64_t path, int32_t mode) {
  const FileUse use = (mode & W_OK) != 0 ? FileUse::Change : FileUse::Read;
  return HostPath::at(path).call(thread, use, [&](const char* name) { return access(name, mode); }).error;
}

void checkPathAccess(JavaThread& thread, int64_t path, int32_t mode) {
  if (const int error = tryPathAccess(thread, path, mode)) throwUnixException(thread, error);
}

void statusOfStore(JavaThread& thread, int64_t path, const Handle& attributes) {
  struct statvfs status{};
  readPath(thread, path, [&](const char* name) { return statvfs(name, &status); });
  setField(attributes, jdk::kStoreBlockSize, static_cast<int64_t>(status.f_frsize));
  setField(attributes, jdk::kStoreBlocks, static_cast<int64_t>(status.f_blocks));
  setField(attributes, jdk::kStoreFreeBlocks, static_cast<int64_t>(status.f_bfree));
  setField(attributes, jdk::kStoreAvailableBlocks, static_cast<int64_t>(status.f_bavail));
}

template <int kFlags>
void setPathOwners(JavaThread& thread, int64_t path, int32_t user, int32_t group) {
  changePath(thread, path, [&](const char* name) { return fchownat(AT_FDCWD, name, user, group, kFlags); });
}

void setDescriptorOwners(JavaThread& thread, int32_t descriptor, int32_t user, int32_t group) {
  changeDescriptor(thread, [&] { return fchown(descriptor, user, group); });
}

void setPathMode(JavaThread& thread, int64_t path, int32_t mode) {
  changePath(thread, path, [&](const char* name) { return chmod(name, mode); });
}

void setModeAt(JavaThread& thread, int32_t directory, int64_t path, int32_t mode, int32_t flags) {
  changePath(thread, path, [&](const char* name) { return fchmodat(directory, name, mode, flags); });
}

void setDescriptorMode(JavaThread& thread, int32_t descriptor, int32_t mode) {
  changeDescriptor(thread, [&] { return fchmod(descriptor, mode); });
}

constexpr int64_t kMicrosInSecond = 1'000'000;

// A time before 1970 with a fraction is refused with EINVAL, which Java expects and handles.
std::array<timespec, 2> accessAndModification(int64_t accessed, int64_t modified, int64_t unitsInSecond) {
  const auto convert = [&](int64_t time) {
    return timespec{.tv_sec = time / unitsInSecond,
                    .tv_nsec = time % unitsInSecond * (kNanosPerSecond / unitsInSecond)};
  };
  return {convert(accessed), convert(modified)};
}

template <int kFlags>
void setPathTimes(JavaThread& thread, int64_t path, int64_t accessed, int64_t modified) {
  const auto times = accessAndModification(accessed, modified, kMicrosInSecond);
  changePath(thread, path, [&](const char* name) { return utimensat(AT_FDCWD, name, times.data(), kFlags); });
}

void setTimesAt(JavaThread& thread, int32_t directory, int64_t path, int64_t accessed, int64_t modified,
                int32_t flags) {
  const auto times = accessAndModification(accessed, modified, kNanosPerSecond);
  changePath(thread, path, [&](const char* name) { return utimensat(directory, name, times.data(), flags); });
}

template <int64_t kUnitsInSecond>
void setDescriptorTimes(JavaThread& thread, int32_t descriptor, int64_t accessed, int64_t modified) {
  const auto times = accessAndModification(accessed, modified, kUnitsInSecond);
  changeDescriptor(thread, [&] { return futimens(descriptor, times.data()); });
}

struct Principal {
  std::string name;
  int32_t id;
};

Principal principalOf(const passwd& user) {
  return {.name = user.pw_name, .id = static_cast<int32_t>(user.pw_uid)};
}
Principal principalOf(const group& entry) {
  return {.name = entry.gr_name, .id = static_cast<int32_t>(entry.gr_gid)};
}

// `find` is getpwuid_r or one of its three relatives.
template <class Key, class Entry>
std::optional<Principal> findPrincipal(JavaThread& thread, int (*find)(Key, Entry*, char*, size_t, Entry**),
                                       std::type_identity_t<Key> key) {
  std::vector<char> buffer(kKB);
  Entry entry{};
  Entry* found = nullptr;
  systemCall(thread, [&] {
    const StandardNumbersGuard guard;
    while (find(key, &entry, buffer.data(), buffer.size(), &found) == ERANGE)
      buffer.resize(2 * buffer.size());
    return 0;
  });
  return found != nullptr ? std::optional(principalOf(entry)) : std::nullopt;
}

Handle principalName(JavaThread& thread, const std::optional<Principal>& principal) {
  if (!principal) throwUnixException(thread, ENOENT);
  return newBytesOf(thread, principal->name);
}

Handle userName(JavaThread& thread, int32_t id) {
  return principalName(thread, findPrincipal(thread, getpwuid_r, id));
}
Handle groupName(JavaThread& thread, int32_t id) {
  return principalName(thread, findPrincipal(thread, getgrgid_r, id));
}

int32_t userId(JavaThread& thread, int64_t name) {
  const auto user = findPrincipal(thread, getpwnam_r, pointerAt<char>(name));
  return user ? user->id : -1;
}

int32_t groupId(JavaThread& thread, int64_t name) {
  const auto found = findPrincipal(thread, getgrnam_r, pointerAt<char>(name));
  return found ? found->id : -1;
}

int32_t getExtended(JavaThread& thread, int32_t descriptor, int64_t name, int64_t value, int32_t size) {
  return unixCall(thread,
                  [&] { return fgetxattr(descriptor, pointerAt<char>(name), pointerAt(value), size); });
}

void setExtended(JavaThread& thread, int32_t descriptor, int64_t name, int64_t value, int32_t size) {
  changeDescriptor(thread,
                   [&] { return fsetxattr(descriptor, pointerAt<char>(name), pointerAt(value), size, 0); });
}

void removeExtended(JavaThread& thread, int32_t descriptor, int64_t name) {
  changeDescriptor(thread, [&] { return fremovexattr(descriptor, pointerAt<char>(name)); });
}

int32_t listExtended(JavaThread& thread, int32_t descriptor, int64_t list, int32_t size) {
  return unixCall(thread, [&] { return flistxattr(descriptor, pointerAt<char>(list), size); });
}

}  // namespace

DEMI_NATIVES(UnixAttributes, "sun/nio/fs/UnixNativeDispatcher") = {
    {"stat0", "(JLsun/nio/fs/UnixFileAttributes;)V", kNative<statusOfPath<0>>, jdk::k17},
    {"stat0", "(JLsun/nio/fs/UnixFileAttributes;)I", kNative<tryStatusOfPath>, jdk::kSince21},
    {"lstat0", "(JLsun/nio/fs/UnixFileAttributes;)V", kNative<statusOfPath<AT_SYMLINK_NOFOLLOW>>},
    {"fstat", "(ILsun/nio/fs/UnixFileAttributes;)V", kNative<statusOfDescriptor>, jdk::k17},
    {"fstat0", "(ILsun/nio/fs/UnixFileAttributes;)V", kNative<statusOfDescriptor>, jdk::kSince21},
    {"fstatat0", "(IJILsun/nio/fs/UnixFileAttributes;)V", kNative<statusAt>},
    {"stat1", "(J)I", kNative<modeOrZero>, jdk::k17},
    {"exists0", "(J)Z", kNative<pathExists>, jdk::k17},
    {"access0", "(JI)V", kNative<checkPathAccess>, jdk::k17},
    {"access0", "(JI)I", kNative<tryPathAccess>, jdk::kSince21},
    {"statvfs0", "(JLsun/nio/fs/UnixFileStoreAttributes;)V", kNative<statusOfStore>},
    {"chown0", "(JII)V", kNative<setPathOwners<0>>},
    {"lchown0", "(JII)V", kNative<setPathOwners<AT_SYMLINK_NOFOLLOW>>},
    {"fchown", "(III)V", kNative<setDescriptorOwners>, jdk::k17},
    {"fchown0", "(III)V", kNative<setDescriptorOwners>, jdk::kSince21},
    {"chmod0", "(JI)V", kNative<setPathMode>},
    {"fchmod", "(II)V", kNative<setDescriptorMode>, jdk::k17},
    {"fchmod0", "(II)V", kNative<setDescriptorMode>, jdk::kSince21},
    {"utimes0", "(JJJ)V", kNative<setPathTimes<0>>, jdk::kUpTo21},
    {"lutimes0", "(JJJ)V", kNative<setPathTimes<AT_SYMLINK_NOFOLLOW>>, jdk::kUpTo21},
    {"futimes", "(IJJ)V", kNative<setDescriptorTimes<kMicrosInSecond>>, jdk::k17},
    {"futimes0", "(IJJ)V", kNative<setDescriptorTimes<kMicrosInSecond>>, jdk::k21},
    {"futimens", "(IJJ)V", kNative<setDescriptorTimes<kNanosPerSecond>>, jdk::k17},
    {"futimens0", "(IJJ)V", kNative<setDescriptorTimes<kNanosPerSecond>>, jdk::kSince21},
    {"getpwuid", "(I)[B", kNative<userName>},
    {"getgrgid", "(I)[B", kNative<groupName>},
    {"getpwnam0", "(J)I", kNative<userId>},
    {"getgrnam0", "(J)I", kNative<groupId>},
    {"fgetxattr0", "(IJJI)I", kNative<getExtended>},
    {"fsetxattr0", "(IJJI)V", kNative<setExtended>},
    {"fremovexattr0", "(IJ)V", kNative<removeExtended>},
    {"flistxattr", "(IJI)I", kNative<listExtended>},
    {"fchmodat0", "(IJII)V", kNative<setModeAt>, jdk::k25},
    {"fchmodatNoFollowSupported0", "()Z", kReturn<true>, jdk::k25},
    {"utimensat0", "(IJJJI)V", kNative<setTimesAt>, jdk::k25},
};

}  // namespace demi
