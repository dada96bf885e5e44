#pragma once

#include "compiler/regalloc/place.h"
#include "core/base/bits.h"

namespace demi::codegen {

struct LoweredMethod;

// A frame, from its stack pointer up: outgoing arguments, areas, spill words, spilled vectors, padding and
// the return address.
class FrameLayout {
 public:
  // The runtime leaves room for a few of these below the stack's limit, so that not all code need check.
  static constexpr uint32_t kMaxSize = 16 * kKB;

  explicit FrameLayout(const LoweredMethod& method);

  // Code that calls nothing and spills nothing does without.
  bool exists() const { return exists_; }
  uint32_t size() const { return size_; }
  uint32_t areaWord(uint32_t word) const { return firstArea_ + word; }
  // How many words above the stack pointer a place on the stack is.
  uint32_t wordOf(lir::Place place) const;

 private:
  uint32_t firstArea_;
  uint32_t firstSpill_;
  uint32_t firstWideSpill_;
  uint32_t size_;
  bool exists_;
};

}  // namespace demi::codegen
