// The table of mounted file systems, which FileStore reads through a C stream.
#include <mntent.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "runtime/natives/addresses.h"
#include "runtime/natives/files/host_path.h"
#include "runtime/natives/native.h"
#include "runtime/natives/nio/unix_exception.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

int64_t openMountTable(JavaThread& thread, int64_t path, int64_t /*mode*/) {
  const int descriptor = orUnixException(thread, HostPath::at(path).open(thread, O_RDONLY, 0));
  FILE* table = fdopen(descriptor, "r");
  if (table == nullptr) {
    closeFile(thread, descriptor);
    throwUnixException(thread, ENOMEM);
  }
  thread.vm.hostResources().wrap(
      descriptor, table, [](void* opened, size_t /*size*/) { std::fclose(static_cast<FILE*>(opened)); });
  return addressOf(table);
}

void closeMountTable(JavaThread& thread, int64_t table) { closeFile(thread, fileno(pointerAt<FILE>(table))); }

int32_t nextMount(JavaThread& thread, int64_t table, const Handle& entry, int64_t buffer, int32_t size) {
  mntent mount{};
  if (getmntent_r(pointerAt<FILE>(table), &mount, pointerAt<char>(buffer), size) == nullptr) return -1;
  setField(entry, jdk::kMountName, newBytesOf(thread, mount.mnt_fsname));
  setField(entry, jdk::kMountFolder, newBytesOf(thread, mount.mnt_dir));
  setField(entry, jdk::kMountType, newBytesOf(thread, mount.mnt_type));
  setField(entry, jdk::kMountOptions, newBytesOf(thread, mount.mnt_opts));
  return 0;
}

// Java measures the longest line first, to size its buffer. -1 at the end.
int32_t nextLineLength(JavaThread& /*thread*/, int64_t table) {
  char* line = nullptr;
  size_t capacity = 0;
  const auto length = static_cast<int32_t>(getline(&line, &capacity, pointerAt<FILE>(table)));
  std::free(line);
  return length;
}

void rewindMountTable(JavaThread& thread, int64_t table) {
  unixCall(thread, [&] { return std::fseek(pointerAt<FILE>(table), 0, SEEK_SET); });
}

}  // namespace

DEMI_NATIVES(LinuxNativeDispatcher, "sun/nio/fs/LinuxNativeDispatcher") = {
    {"init", "()V", kDoNothing},
    {"setmntent0", "(JJ)J", kNative<openMountTable>},
    {"getmntent0", "(JLsun/nio/fs/UnixMountEntry;JI)I", kNative<nextMount>},
    {"endmntent", "(J)V", kNative<closeMountTable>},
};

DEMI_NATIVES(UnixStreams, "sun/nio/fs/UnixNativeDispatcher") = {
    {"getlinelen", "(J)I", kNative<nextLineLength>},
    {"rewind", "(J)V", kNative<rewindMountTable>},
};

}  // namespace demi
