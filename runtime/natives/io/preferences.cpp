// java.util.prefs keeps its files consistent between processes with lock files. These natives return errno.
#include <fcntl.h>
#include <sys/stat.h>

#include "runtime/natives/files/host_path.h"
#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"

namespace demi {
namespace {

int32_t changePreferencesMode(JavaThread& thread, const Handle& name, int32_t mode) {
  return HostPath::ofString(thread, name)
      .call(thread, FileUse::Change, [&](const char* path) { return chmod(path, mode); })
      .error;
}

// Returns {descriptor, errno}, with a descriptor of 0 if there is no lock.
Handle lockPreferences(JavaThread& thread, const Handle& name, int32_t mode, bool isShared) {
  const Handle answer = newPrimitiveArray(thread, JavaType::Int, 2);
  CallResult result =
      HostPath::ofString(thread, name).open(thread, isShared ? O_RDONLY : O_WRONLY | O_CREAT, mode);
  const auto descriptor = static_cast<int32_t>(result.value);
  if (!result.failed()) {
    // Other users must be able to lock the system's preferences, whatever the umask is.
    if (!isShared) fchmod(descriptor, mode);
    struct flock wholeFile{.l_type = static_cast<int16_t>(isShared ? F_RDLCK : F_WRLCK),
                           .l_whence = SEEK_SET};
    result = systemCall(thread, [&] { return fcntl(descriptor, F_OFD_SETLK, &wholeFile); });
    if (result.failed()) closeFile(thread, descriptor);
  }
  answer.elements<int32_t>().set(0, result.failed() ? 0 : descriptor);
  answer.elements<int32_t>().set(1, result.error);
  return answer;
}

int32_t unlockPreferences(JavaThread& thread, int32_t descriptor) {
  return closeFile(thread, descriptor).error;
}

}  // namespace

DEMI_NATIVES(FileSystemPreferences, "java/util/prefs/FileSystemPreferences") = {
    {"chmod", "(Ljava/lang/String;I)I", kNative<changePreferencesMode>},
    {"lockFile0", "(Ljava/lang/String;IZ)[I", kNative<lockPreferences>},
    {"unlockFile0", "(I)I", kNative<unlockPreferences>},
};

}  // namespace demi
