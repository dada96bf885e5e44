#pragma once

#include <fcntl.h>

#include <string>

#include "runtime/natives/files/system_calls.h"

namespace demi {

enum class FileUse : uint8_t { Read, Change };

// A file's name on its way from Java to the operating system. No native names a file in any other way, so
// this is where the grant for files is enforced.
class HostPath {
 public:
  // These two throw NullPointerException.
  static HostPath ofString(JavaThread& thread, const Handle& string);
  static HostPath ofFile(JavaThread& thread, const Handle& file);
  // sun.nio.fs passes the address of a C string. `directory` is as for openat.
  static HostPath at(int64_t address, int directory = AT_FDCWD);

  // systemCall with the name; or, if the VM may not use the file in this way, the error kFilesNotGranted.
  CallResult call(JavaThread& thread, FileUse use, FunctionRef<int64_t(const char*)> function) const;
  // The VM owns the descriptor. Opening a named pipe waits for its other end, until the VM terminates.
  CallResult open(JavaThread& thread, int flags, int mode) const;

  // For messages, and for the second name in a change.
  const std::string& text() const { return text_; }
  // Why the system could not be given this name at all, or 0. The text is then empty.
  int fault() const { return fault_; }

 private:
  HostPath(std::string text, int directory, int fault = 0)
      : text_(std::move(text)), directory_(directory), fault_(fault) {}

  bool isReadable(JavaThread& thread) const;
  // The error for which the system is not even asked, or 0.
  int refusal(JavaThread& thread, FileUse use) const;
  bool isNamedPipe(JavaThread& thread) const;

  std::string text_;
  int directory_;
  int fault_;
};

// systemCall for a change to a file that is open. Without the grant, that can only be one which was opened
// for reading, or one of the host's standard streams.
CallResult changeOpenFile(JavaThread& thread, FunctionRef<int64_t()> call);

CallResult truncateOpenFile(JavaThread& thread, int descriptor, int64_t size);

// Like lseek. Moving about in the host's standard output or error counts as changing a file.
CallResult seekOpenFile(JavaThread& thread, int descriptor, int64_t offset, int origin);

}  // namespace demi
