#pragma once

#include <array>
#include <atomic>
#include <span>

#include "core/base/address_shift.h"
#include "core/base/pinned.h"

namespace demi {

// A random address for a snapshot, which keeps two of them out of each other's way. Throws SnapshotError.
uintptr_t chooseSnapshotAddress();

// The pages from which VMs map a snapshot. Only one VM at a time can have the address for which it was
// saved, and relocating makes each page with a pointer a VM's own. So for VMs that come and go beside others,
// it is relocated once for each of a few more *slots*. Any thread may use it, and it has no lock for a fork
// to leave held.
class SnapshotPages : Pinned {
  struct AddressSlot {
    std::atomic<bool> isTaken = false;
    std::byte* bytes = nullptr;  // read-only. Only who has taken the slot touches this and the address.
    uintptr_t address = 0;
  };

 public:
  // One VM's use of them.
  class Lease : Pinned {
   public:
    Lease(SnapshotPages& pages, bool avoidsSlots);
    ~Lease();

    // At which no pointer needs changing, or 0 if each such address is another VM's.
    uintptr_t address() const { return slot_ != nullptr ? slot_->address : 0; }
    // Makes whole pages a private copy of the file from `offset` on. Throws NoAddressSpace.
    void mapCopy(std::span<std::byte> copy, size_t offset) const;
    // Makes the pointers in such a copy right. False if they are already.
    bool relocate(std::span<std::byte> copy, size_t offset, const AddressShift& shift) const;

   private:
    SnapshotPages& pages_;
    AddressSlot* slot_ = nullptr;
  };

  // `file` is the mapping of a whole snapshot for `address`, whose bitmap of pointers is at that offset.
  SnapshotPages(std::span<std::byte> file, uintptr_t address, size_t bitmap);
  ~SnapshotPages();

 private:
  static constexpr size_t kMostSlots = 16;
  static constexpr size_t kMostBytesInSlots = 256 * kMB;

  void fill(AddressSlot& slot) const;
  void relocate(std::span<std::byte> copy, size_t offset, const AddressShift& shift) const;

  std::span<std::byte> file_;
  uintptr_t address_;
  size_t bitmap_;
  std::array<AddressSlot, kMostSlots> slots_;  // the first is the file
  std::atomic<bool> hasMissedSlot_ = false;
};

}  // namespace demi
