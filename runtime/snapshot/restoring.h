#pragma once

#include <memory>

#include "core/base/function_ref.h"
#include "core/base/os_memory.h"
#include "runtime/snapshot/snapshot_file.h"

namespace demi {

class JavaThread;

// One VM's private copy of a snapshot's metadata, which outlives all of the VM's parts.
class SnapshotCopy : Pinned {
 public:
  // Throws NoAddressSpace.
  SnapshotCopy(const SnapshotFile& file, bool avoidsSavedAddress);

  // Where the JDK's image and the code cache should lie, for no pointer to need changing.
  uintptr_t imageAddress() const { return wanted_ != 0 ? wanted_ - AddressShift::kImageDistance : 0; }
  uintptr_t codeAddress() const { return wanted_ != 0 ? wanted_ - AddressShift::kCodeDistance : 0; }

  // In place of the boot, on the VM's only thread. It calls `noteBooted` before it runs Java code. Throws
  // SnapshotError and PendingException.
  void restore(JavaThread& main, FunctionRef<void()> noteBooted) const;

 private:
  const SnapshotFile& file_;
  SnapshotPages::Lease lease_;
  uintptr_t wanted_;
  VirtualMemory memory_;
};

}  // namespace demi
