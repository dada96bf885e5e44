#pragma once

#include "core/base/mutex.h"
#include "runtime/os/file_kind.h"
#include "runtime/os/transfer.h"

namespace demi {

// Transfer::run for a stream of the host's, such as standard input, failing with EAGAIN where that would
// wait. If the system has no way to promise that, callers take turns by holding `turn`, which is the same for
// all users of the stream. `ownsProcess` says that there is no host to hold up, so that a write may take the
// cheapest way.
int64_t transferShared(FileKind kind, const Transfer& transfer, Mutex& turn, bool ownsProcess);

}  // namespace demi
