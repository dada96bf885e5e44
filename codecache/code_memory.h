#pragma once

#include "core/base/bits.h"
#include "core/base/pinned.h"

namespace demi {

// One stretch of memory that is mapped twice, so that no page is ever both writable and executable. It costs
// memory only where it has been written, and a forked child does not inherit it.
class CodeMemory : Pinned {
 public:
  // The executable view lies at `wanted` if that is free. Throws NoAddressSpace.
  explicit CodeMemory(size_t size, uintptr_t wanted = 0);
  ~CodeMemory();

  size_t size() const { return size_; }
  uint8_t* writable() const { return writable_; }
  const uint8_t* executable() const { return executable_; }
  size_t offsetOf(const void* writableAddress) const {
    return static_cast<size_t>(static_cast<const uint8_t*>(writableAddress) - writable_);
  }

  // Makes instructions that were just written fit to run.
  void publish(size_t offset, size_t size) const;
  // Gives the whole pages of a range back to the system.
  void discard(size_t offset, size_t size) const;
  size_t residentBytes() const;

 private:
  bool mapAnonymously(uintptr_t wanted);
  bool mapFromFile(uintptr_t wanted);
  void release();

  size_t size_;
  int file_ = -1;  // if the views are of a file
  uint8_t* writable_ = nullptr;
  uint8_t* executable_ = nullptr;
};

}  // namespace demi
