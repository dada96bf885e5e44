#include "runtime/natives/files/host_path.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "runtime/natives/addresses.h"
#include "runtime/natives/files/readable_paths.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr CallResult kRefusedCall{.value = -1, .error = kFilesNotGranted};

// poll tells of a writer only once it has written or left. A read tells sooner, since it finds the end of the
// file only while there is none. It is given no memory to read into, so it cannot take any data.
bool hasSilentWriter(int pipe) { return syscall(SYS_read, pipe, nullptr, 1) < 0 && errno == EAGAIN; }

void awaitWriter(JavaThread& thread, int pipe) {
  while (!hasSilentWriter(pipe) && awaitEvents(thread, pipe, POLLIN, kRetryMillis).value == 0) {
  }
}

}  // namespace

HostPath HostPath::ofString(JavaThread& thread, const Handle& string) {
  if (std::optional<std::string> name = toSystemName(thread, requireNonNull(thread, string)))
    return {std::move(*name), AT_FDCWD};
  // A subclass of File can get a NUL past Java's check.
  return {"", AT_FDCWD, getField(string, jdk::kStringValue).length() > PATH_MAX ? ENAMETOOLONG : EINVAL};
}

HostPath HostPath::ofFile(JavaThread& thread, const Handle& file) {
  return ofString(thread, getField(requireNonNull(thread, file), jdk::kFilePath));
}

HostPath HostPath::at(int64_t address, int directory) {
  const char* name = pointerAt<char>(address);
  if (strnlen(name, PATH_MAX) == PATH_MAX) return {"", directory, ENAMETOOLONG};
  return {name, directory};
}

bool HostPath::isReadable(JavaThread& thread) const {
  const bool isInDirectory = directory_ != AT_FDCWD && !text_.starts_with('/');
  ReadablePaths& readable = thread.vm.readablePaths();
  const BlockingScope blocking(thread);
  return readable.allows(thread.vm.config(),
                         isInDirectory ? fmt::format("/proc/self/fd/{}/{}", directory_, text_) : text_);
}

int HostPath::refusal(JavaThread& thread, FileUse use) const {
  notePossibleSafepoint();
  if (fault_ != 0 || thread.vm.config().grants.files) return fault_;
  return use == FileUse::Read && isReadable(thread) ? 0 : kFilesNotGranted;
}

bool HostPath::isNamedPipe(JavaThread& thread) const {
  struct stat status{};
  systemCall(thread, [&] { return fstatat(directory_, text_.c_str(), &status, 0); });
  return S_ISFIFO(status.st_mode);
}

CallResult HostPath::call(JavaThread& thread, FileUse use, FunctionRef<int64_t(const char*)> function) const {
  if (const int error = refusal(thread, use)) return {.value = -1, .error = error};
  return systemCall(thread, [&] { return function(text_.c_str()); });
}

// With O_NONBLOCK the system waits neither for the other end of a named pipe, nor for another process to give
// up its lease on a file. Those waits happen here.
CallResult HostPath::open(JavaThread& thread, int flags, int mode) const {
  const FileUse use = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY ? FileUse::Read : FileUse::Change;
  if (const int error = refusal(thread, use)) return {.value = -1, .error = error};
  for (;; sleepBeforeRetry(thread)) {
    const CallResult result = makeDescriptor(thread, FileKind::Unknown, [&] {
      return openat(directory_, text_.c_str(), flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, mode);
    });
    if (result.error == EWOULDBLOCK || (result.error == ENXIO && isNamedPipe(thread))) continue;
    const auto descriptor = static_cast<int>(result.value);
    if (!result.failed() && (flags & O_ACCMODE) == O_RDONLY &&
        thread.vm.hostResources().describe(descriptor).kind == FileKind::Pipe) {
      awaitWriter(thread, descriptor);
    }
    return result;
  }
}

CallResult changeOpenFile(JavaThread& thread, FunctionRef<int64_t()> call) {
  return thread.vm.config().grants.files ? systemCall(thread, call) : kRefusedCall;
}

CallResult truncateOpenFile(JavaThread& thread, int descriptor, int64_t size) {
  return changeOpenFile(thread,
                        [&] { return growingCall(thread, 0, [&] { return ftruncate(descriptor, size); }); });
}

CallResult seekOpenFile(JavaThread& thread, int descriptor, int64_t offset, int origin) {
  const auto seek = [&] { return lseek(descriptor, offset, origin); };
  const bool moves = origin != SEEK_CUR || offset != 0;
  return moves && (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) ? changeOpenFile(thread, seek)
                                                                               : systemCall(thread, seek);
}

}  // namespace demi
