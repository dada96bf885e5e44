#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <string_view>

#include "core/base/function_ref.h"
#include "core/base/pinned.h"

// Opening and writing files without harm to the process that the VM is a guest in.
namespace demi {

// A new descriptor gets the lowest free number. If the host has closed a standard stream that is 0, 1 or 2,
// and whatever is then printed lands in the new file. While one of these lives, those numbers are taken. Put
// it around anything that makes a descriptor, also inside the C library, as opendir and getpwuid_r do.
class StandardNumbersGuard : Pinned {
 public:
  StandardNumbersGuard();
  // Leaves errno as it is.
  ~StandardNumbersGuard();

 private:
  bool isHolding_ = false;
};

// Like open and fopen, but the descriptor is above 2 and is closed on exec.
int openDescriptor(const char* path, int flags, mode_t mode = 0);
FILE* openStdioFile(const char* path, std::string_view mode);

// Writing to a pipe that nobody reads raises SIGPIPE, and growing a file past RLIMIT_FSIZE raises SIGXFSZ.
// Either ends a process that does not expect it. This runs `write` so that it only fails, with EPIPE or
// EFBIG. It returns what `write` does: `expected` if all went well, and else less, with errno set if it is
// -1.
int64_t withoutWriteSignals(int64_t expected, FunctionRef<int64_t()> write);

// fwrite and fflush in that way. False, with errno set, if not all of it was written.
bool writeAndFlush(FILE* stream, std::string_view text);

}  // namespace demi
