#pragma once

#include <bit>
#include <cstdint>

#include "core/base/check.h"
#include "core/model/published.h"

namespace demi {

class Arena;
class ConstantPool;
class SnapshotWriter;

// A class's resolution cells: null, or what a constant resolved to, access checks passed. Most constants are
// only names and have no cell, so a constant's cell is found by counting those before it that have one.
class ResolvedConstants {
 public:
  ResolvedConstants() = default;
  ResolvedConstants(const ConstantPool& pool, Arena& arena);

  // For any constant but a Utf8 or a NameAndType. A cell never moves.
  Published<void*>& operator[](uint16_t index) const {
    const Group& group = groups_[index / kGroupSize];
    const uint32_t bit = 1U << (index % kGroupSize);
    DEMI_ASSERT((group.hasCell & bit) != 0);
    return cells_[group.firstCell + std::popcount(group.hasCell & (bit - 1))];
  }

  void relocateIn(SnapshotWriter& out, const ConstantPool& pool) const;

 private:
  static constexpr uint32_t kGroupSize = 32;

  struct Group {
    uint32_t hasCell;  // a bit for each constant
    uint32_t firstCell;
  };

  const Group* groups_ = nullptr;
  Published<void*>* cells_ = nullptr;
};

}  // namespace demi
