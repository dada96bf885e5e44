#include "runtime/natives/io/host_path.h"

#include <unistd.h>

#include "runtime/natives/io/host_resources.h"
#include "runtime/natives/io/readable_paths.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/support/strings.h"
#include "runtime/threads/java_thread.h"
#include "runtime/vm.h"
#include "runtime/vm_config.h"

namespace demi {
namespace {

constexpr CallResult kRefusedCall{.value = -1, .error = kFilesNotGranted};

}  // namespace

HostPath HostPath::ofString(JavaThread& thread, const Handle& string) {
  // A subclass of File can get a zero past Java's check, and the system would see only what comes before it.
  const std::string text = toUtf8(thread, requireNonNull(thread, string));
  return {text.substr(0, text.find('\0')), AT_FDCWD};
}

HostPath HostPath::ofFile(JavaThread& thread, const Handle& file) {
  return ofString(thread, getField<Handle>(requireNonNull(thread, file), "path"));
}

HostPath HostPath::at(int64_t address, int directory) { return {pointerAt<char>(address), directory}; }

bool HostPath::isReadable(JavaThread& thread) const {
  const bool isInDirectory = directory_ != AT_FDCWD && !text_.starts_with('/');
  ReadablePaths& readable = thread.vm.local<ReadablePaths>();
  const BlockingScope blocking(thread);
  return readable.allows(thread.vm.config(),
                         isInDirectory ? fmt::format("/proc/self/fd/{}/{}", directory_, text_) : text_);
}

CallResult HostPath::call(JavaThread& thread, FileUse use, FunctionRef<int64_t(const char*)> function) const {
  if (!thread.vm.config().grants.files && (use == FileUse::Change || !isReadable(thread)))
    return kRefusedCall;
  return systemCall(thread, [&] { return function(text_.c_str()); });
}

CallResult HostPath::open(JavaThread& thread, int flags, int mode) const {
  const FileUse use = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY ? FileUse::Read : FileUse::Change;
  const CallResult result =
      call(thread, use, [&](const char* name) { return openat(directory_, name, flags | O_CLOEXEC, mode); });
  if (!result.failed()) HostResources::of(thread).adopt(static_cast<int>(result.value));
  return result;
}

CallResult changeOpenFile(JavaThread& thread, FunctionRef<int64_t()> call) {
  return thread.vm.config().grants.files ? systemCall(thread, call) : kRefusedCall;
}

CallResult seekOpenFile(JavaThread& thread, int descriptor, int64_t offset, int origin) {
  const auto seek = [&] { return lseek(descriptor, offset, origin); };
  const bool moves = origin != SEEK_CUR || offset != 0;
  return moves && (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) ? changeOpenFile(thread, seek)
                                                                               : systemCall(thread, seek);
}

}  // namespace demi
