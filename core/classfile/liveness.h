#pragma once

#include <optional>

#include "core/base/function_ref.h"
#include "core/classfile/control_flow.h"
#include "core/classfile/descriptor.h"

namespace demi {

// Some of a method's locals, as bits that belong to a Liveness.
class LocalSet {
 public:
  explicit LocalSet(std::span<const uint64_t> words) : words_(words) {}

  bool contains(uint32_t local) const {
    return local / 64 < words_.size() && ((words_[local / 64] >> (local % 64)) & 1) != 0;
  }
  // Local i is bit i % 64 of word i / 64. There may be too few words for locals that are never loaded.
  std::span<const uint64_t> words() const { return words_; }

 private:
  std::span<const uint64_t> words_;
};

// Which locals may yet be loaded before they are next stored, also by way of a handler that covers any
// instruction on the path. A long or a double counts as its first slot only.
//
// With `only`, just the loads of that type count. Verified code loads a local as the type that it holds, so
// the locals that are live as references are exactly those that the collector must update.
class Liveness {
 public:
  // Some adjacent locals. The sets have only these, and number them from the first.
  struct Window {
    uint32_t first;
    uint32_t count;
  };

  explicit Liveness(const ControlFlow& flow, std::optional<JavaType> only = std::nullopt,
                    Window window = {.first = 0, .count = UINT32_MAX});

  LocalSet atStartOf(uint32_t block) const {
    return LocalSet(std::span(liveIn_).subspan(size_t{block} * width_, width_));
  }
  // Gives `visit` each bci of the block, last first, with what is live just before that instruction. The set
  // lasts for the call only.
  void forEachInstruction(uint32_t block, FunctionRef<void(uint32_t, LocalSet)> visit) const;

 private:
  // What one instruction does to a local.
  struct Use {
    uint32_t bci;
    uint16_t local;
    uint8_t storedSlots;  // 0 for a load
  };

  void findUses(std::optional<JavaType> only, Window window);
  void solve();
  // `live` becomes what is live at the block's end, and `caught` what is live in its handlers.
  void startAtEnd(uint32_t block, std::span<uint64_t> live, std::span<uint64_t> caught) const;
  static void stepBack(const Use& use, std::span<uint64_t> live, LocalSet caught);
  std::span<const Use> usesIn(uint32_t block) const {
    return std::span(uses_).subspan(firstUse_[block], firstUse_[block + 1] - firstUse_[block]);
  }

  const ControlFlow& flow_;
  size_t width_ = 0;  // words in a set
  std::vector<Use> uses_;
  std::vector<uint32_t> firstUse_;  // by block
  std::vector<uint64_t> liveIn_;
};

}  // namespace demi
