#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/bits.h"
#include "core/base/pinned.h"

// Charging what natives take to the VM's quotas. Much of it belongs to objects that a program has dropped
// without closing them, and comes back only when a collection has found those and their cleaners have run.
namespace demi {

class JavaThread;
class Quota;

// A full collection, and then a wait for the JDK's cleaners.
void reclaimDropped(JavaThread& thread);
// Before taking something that a cleaner gives back. The heap may see no reason to collect for a long time,
// so this does once HostResources has grown enough.
void reclaimIfGrown(JavaThread& thread);

// An amount of a quota, which is refunded unless it is kept.
class Charge : Pinned {
 public:
  // If the quota is short, reclaims and tries again.
  Charge(JavaThread& thread, Quota& quota, size_t amount);
  ~Charge();

  bool isGranted() const { return isGranted_; }
  // For when something else takes over the refunding.
  void keep() { isGranted_ = false; }

 private:
  Quota& quota_;
  size_t amount_;
  bool isGranted_;
};

// Throws the OutOfMemoryError for a charge to Vm::nativeMemory that was not granted.
[[noreturn]] void throwNativeMemoryLimit(JavaThread& thread);

// An array may move while its thread blocks, so its bytes pass through one of these. It is smaller than what
// was wanted if memory is short, but never fails.
class TransferBuffer : Pinned {
 public:
  TransferBuffer(JavaThread& thread, size_t wanted);
  ~TransferBuffer();

  std::span<uint8_t> bytes() const { return bytes_; }

 private:
  Quota& quota_;
  std::span<uint8_t> bytes_;
  std::array<uint8_t, 8 * kKB> small_;
};

}  // namespace demi
