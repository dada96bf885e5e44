#include "runtime/natives/files/system_calls.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "core/base/descriptors.h"
#include "core/classfile/modified_utf8.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/exceptions.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

FileKind kindOfDescriptor(int descriptor) {
  const FileKind kind = fileKindOf(descriptor);
  return kind != FileKind::Unknown ? kind : FileKind::Stored;
}

}  // namespace

CallResult systemCall(JavaThread& thread, FunctionRef<int64_t()> call) {
  // Polling comes first, so that nothing which the call acquires is lost to an unwinding.
  thread.poll();
  const BlockingScope blocking(thread);
  for (;;) {
    const int64_t value = call();
    if (value != -1) return {.value = value, .error = 0};
    if (errno != EINTR) return {.value = value, .error = errno};
  }
}

int64_t growingCall(JavaThread& thread, int64_t expected, FunctionRef<int64_t()> call) {
  return thread.vm.config().ownsProcess ? call() : withoutWriteSignals(expected, call);
}

CallResult makeDescriptors(JavaThread& thread, std::span<int> made, FileKind kind,
                           FunctionRef<int64_t()> create) {
  HostResources& resources = thread.vm.hostResources();
  reclaimIfGrown(thread);
  Charge charge(thread, resources.descriptorQuota(), made.size());
  if (!charge.isGranted()) return {.value = -1, .error = kDescriptorLimitReached};
  const auto createAndAdopt = [&] {
    const StandardNumbersGuard guard;
    const int64_t result = create();
    if (result == -1) return result;
    for (const int descriptor : made)
      resources.adopt(descriptor, kind != FileKind::Unknown ? kind : kindOfDescriptor(descriptor));
    charge.keep();
    return result;
  };
  const CallResult result = systemCall(thread, createAndAdopt);
  if (result.error != EMFILE && result.error != ENFILE) return result;
  reclaimDropped(thread);
  return systemCall(thread, createAndAdopt);
}

CallResult makeDescriptor(JavaThread& thread, FileKind kind, FunctionRef<int64_t()> create) {
  int made = -1;
  return makeDescriptors(thread, {&made, 1}, kind, [&] { return made = static_cast<int>(create()); });
}

CallResult closeFile(JavaThread& thread, int descriptor) {
  HostResources& resources = thread.vm.hostResources();
  const BlockingScope blocking(thread);
  return {.value = 0, .error = resources.close(descriptor)};
}

CallResult sizeOfFile(JavaThread& thread, int descriptor) {
  return systemCall(thread, [&]() -> int64_t {
    struct stat status{};
    if (fstat(descriptor, &status) != 0) return -1;
    if (!S_ISBLK(status.st_mode)) return status.st_size;
    uint64_t size = 0;
    return ioctl(descriptor, BLKGETSIZE64, &size) == 0 ? static_cast<int64_t>(size) : -1;
  });
}

CallResult bytesAvailable(JavaThread& thread, int descriptor) {
  if (int count = 0;
      thread.vm.hostResources().describe(descriptor).isStream() && ioctl(descriptor, FIONREAD, &count) == 0) {
    return {.value = count, .error = 0};
  }
  const CallResult position = systemCall(thread, [&] { return lseek(descriptor, 0, SEEK_CUR); });
  if (position.failed()) return position;
  const CallResult size = sizeOfFile(thread, descriptor);
  return {.value = std::clamp<int64_t>(size.value - position.value, 0, INT32_MAX), .error = size.error};
}

CallResult setBlocking(JavaThread& thread, int descriptor, bool isBlocking) {
  // Of a descriptor of the host's, only the system's flag counts.
  bool tellsSystem = true;
  thread.vm.hostResources().change(descriptor, [&](OpenFile& file) {
    file.isBlocking = isBlocking;
    tellsSystem = file.showsBlocking;
  });
  if (!tellsSystem) return {};
  return systemCall(thread, [&] {
    const int flags = fcntl(descriptor, F_GETFL);
    return flags < 0 ? -1 : fcntl(descriptor, F_SETFL, isBlocking ? flags & ~O_NONBLOCK : flags | O_NONBLOCK);
  });
}

int64_t orIoException(JavaThread& thread, CallResult result) {
  if (result.failed()) throwNew(thread, errors::kIo, "{}", toModifiedUtf8(errorText(result.error)));
  return result.value;
}

std::string_view errorText(int error) {
  switch (error) {
    case kFilesNotGranted: return "This VM lacks the grant DEMI_GRANT_FILES";
    case kDescriptorLimitReached:
      return "Too many open files for this VM's limit, DEMI_LIMIT_DESCRIPTORS or -XX:MaxJavaDescriptors";
    default: return std::strerror(error);
  }
}

}  // namespace demi
