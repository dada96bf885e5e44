#include "runtime/natives/files/directory_stream.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "runtime/natives/addresses.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {

CallResult openDirectoryStream(JavaThread& thread, int descriptor) {
  // The C library's buffer is one block of the file system, within these bounds.
  struct stat status{};
  systemCall(thread, [&] { return fstat(descriptor, &status); });
  const size_t bytes = std::clamp<size_t>(status.st_blksize, 32 * kKB, kMB);
  Charge charge(thread, thread.vm.nativeMemory(), bytes);
  // Java closes its descriptors after an error number, but not after an OutOfMemoryError.
  if (!charge.isGranted()) return {.value = -1, .error = ENOMEM};
  return systemCall(thread, [&]() -> int64_t {
    DIR* stream = fdopendir(descriptor);
    if (stream == nullptr) return -1;
    HostResources& resources = thread.vm.hostResources();
    resources.wrap(descriptor, stream,
                   [](void* opened, size_t /*size*/) { closedir(static_cast<DIR*>(opened)); });
    resources.addCharge(descriptor, bytes);
    charge.keep();
    return addressOf(stream);
  });
}

CallResult readDirectoryStream(JavaThread& thread, DIR* stream) {
  return systemCall(thread, [&]() -> int64_t {
    errno = 0;
    const dirent* entry = readdir(stream);
    return entry == nullptr && errno != 0 ? -1 : addressOf(entry);
  });
}

}  // namespace demi
