#pragma once

#include <memory>

#include "runtime/snapshot/snapshot_file.h"

namespace demi {

struct Flags;
class JavaThread;

struct SaveOptions {
  // The calling thread is in System.exit. Otherwise it has no frames.
  bool isExiting = false;
  // For the boot snapshot: what a plain boot counts as metadata. Its VM is of no use afterwards.
  std::optional<size_t> bootMetadataBytes;
  // Only this process will use it, so the VM's own native methods stay bound.
  bool staysInProcess = false;
};

// Throws SnapshotError.
void requireSavableFlags(const Flags& flags);

// Brings the VM to rest, collects its heap and copies it all. The VM then goes on as it was. Throws
// SnapshotError, which names what is in the way, and PendingException.
std::unique_ptr<TakenSnapshot> takeSnapshot(JavaThread& thread, const SaveOptions& options = {});

}  // namespace demi
