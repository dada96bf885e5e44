#include "runtime/snapshot/snapshot_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/descriptors.h"
#include "core/base/os_memory.h"
#include "core/base/snapshot_writer.h"
#include "runtime/snapshot/seeds.h"

namespace demi {
namespace {

size_t inWholePages(size_t size) { return alignUp(size, SnapshotWriter::kPageSize); }

// qemu passes on a request to move a mapping and keep it, and then takes the old one for gone. It gives
// itself away by refusing a second view of a shared one.
bool canDuplicateMappings() {
  static const bool kCan = [] {
    void* page = mmap(nullptr, pageSize(), PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return false;
    void* view = mremap(page, 0, pageSize(), MREMAP_MAYMOVE);
    munmap(page, pageSize());
    return view != MAP_FAILED && munmap(view, pageSize()) == 0;
  }();
  return kCan;
}

}  // namespace

// Linux, mimalloc and the sanitizers all leave the addresses from 32 TB to 64 TB alone.
uintptr_t chooseSnapshotAddress() {
  constexpr uintptr_t kLowest = uintptr_t{1} << 45;
  uintptr_t random = 0;
  fillRandomly(std::as_writable_bytes(std::span(&random, 1)));
  return kLowest + AddressShift::kCodeDistance + alignDown(random % (kLowest / 2), 2 * kMB);
}

SnapshotPages::SnapshotPages(std::span<std::byte> file, uintptr_t address, size_t bitmap)
    : file_(file), address_(address), bitmap_(bitmap) {
  slots_[0].bytes = file.data();
  slots_[0].address = address;
}

SnapshotPages::~SnapshotPages() {
  for (const AddressSlot& slot : std::span(slots_).subspan(1)) {
    if (slot.bytes != nullptr) munmap(slot.bytes, inWholePages(file_.size()));
  }
}

// It stays empty if the system refuses. Only the pages of a file can be shared until they are written.
void SnapshotPages::fill(AddressSlot& slot) const {
  const uintptr_t address = chooseSnapshotAddress();
  const size_t size = inWholePages(file_.size());
  int file = -1;
  {
    const StandardNumbersGuard guard;
    file = memfd_create("demi-snapshot", MFD_CLOEXEC);
  }
  if (file < 0) return;
  const bool isWritten = withoutWriteSignals(std::ssize(file_), [&] {
                           return write(file, file_.data(), file_.size());
                         }) == std::ssize(file_);
  if (std::byte* shared = isWritten ? mapOnDemand(size, PROT_READ | PROT_WRITE, MAP_SHARED, file) : nullptr) {
    const uintptr_t distance = address - address_;
    relocate({shared, size}, 0,
             {.address = address_, .ofContents = distance, .ofImage = distance, .ofStubs = distance});
    munmap(shared, size);
    slot.bytes = mapOnDemand(size, PROT_READ, MAP_PRIVATE, file);
    slot.address = address;
  }
  close(file);
}

void SnapshotPages::relocate(std::span<std::byte> copy, size_t offset, const AddressShift& shift) const {
  constexpr size_t kBytesPerWord = 64 * SnapshotWriter::kPointerAlignment;
  const auto* bitmap = reinterpret_cast<const uint64_t*>(&file_[bitmap_]);
  const size_t end = std::min<size_t>(offset + copy.size(), bitmap_);
  for (size_t at = offset; at < end; at += kBytesPerWord) {
    for (uint64_t bits = bitmap[at / kBytesPerWord]; bits != 0; bits &= bits - 1) {
      std::byte* place = &copy[at - offset + (std::countr_zero(bits) * SnapshotWriter::kPointerAlignment)];
      const auto saved = loadUnaligned<uintptr_t>(place);
      // A page that is not written stays shared.
      if (shift(saved) != saved) storeUnaligned(place, shift(saved));
    }
  }
}

// A slot is filled only when a VM has ended that found none: for VMs that all stay, it would be no saving.
SnapshotPages::Lease::Lease(SnapshotPages& pages, bool avoidsSlots) : pages_(pages) {
  const size_t count = avoidsSlots ? 0 : std::min(kMostSlots, 1 + (kMostBytesInSlots / pages.file_.size()));
  for (AddressSlot& slot : std::span(pages.slots_).first(count)) {
    if (slot.isTaken.exchange(true)) continue;
    if (slot.bytes == nullptr && pages.hasMissedSlot_.exchange(false)) pages.fill(slot);
    if (slot.bytes != nullptr) {
      slot_ = &slot;
      return;
    }
    slot.isTaken = false;
  }
}

SnapshotPages::Lease::~Lease() {
  if (slot_ != nullptr) slot_->isTaken = false;
  if (slot_ == nullptr) pages_.hasMissedSlot_ = true;
}

// Moving a private mapping without unmapping it leaves two, which share the file's pages until they are
// written. Linux can do that since 5.13.
void SnapshotPages::Lease::mapCopy(std::span<std::byte> copy, size_t offset) const {
  std::byte* source = (slot_ != nullptr ? slot_->bytes : pages_.file_.data()) + offset;
  const bool isMoved = canDuplicateMappings() &&
                       mremap(source, copy.size(), copy.size(),
                              MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, copy.data()) != MAP_FAILED;
  if (isMoved ? mprotect(copy.data(), copy.size(), PROT_READ | PROT_WRITE) != 0
              : !replaceWithZeros(copy.data(), copy.size()))
    throw NoAddressSpace(copy.size(), "for the snapshot");
  if (!isMoved) std::memcpy(copy.data(), source, std::min(copy.size(), pages_.file_.size() - offset));
}

bool SnapshotPages::Lease::relocate(std::span<std::byte> copy, size_t offset,
                                    const AddressShift& shift) const {
  const uintptr_t done = slot_ != nullptr ? slot_->address - pages_.address_ : 0;
  const AddressShift rest{.address = shift.address + done,
                          .ofContents = shift.ofContents - done,
                          .ofImage = shift.ofImage - done,
                          .ofStubs = shift.ofStubs - done};
  if (!rest.isZero()) pages_.relocate(copy, offset, rest);
  return !rest.isZero();
}

}  // namespace demi
