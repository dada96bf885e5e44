#include "core/model/resolved_constants.h"

#include <algorithm>

#include "core/base/arena.h"
#include "core/base/snapshot_writer.h"
#include "core/classfile/constant_pool.h"

namespace demi {

ResolvedConstants::ResolvedConstants(const ConstantPool& pool, Arena& arena) {
  const std::span groups = arena.makeArray<Group>(alignUp(pool.size(), kGroupSize) / kGroupSize);
  uint32_t cells = 0;
  for (uint32_t first = 0; first < pool.size(); first += kGroupSize) {
    uint32_t hasCell = 0;
    for (uint32_t index = std::min(first + kGroupSize, pool.size()); index-- > first;) {
      hasCell = (2 * hasCell) + uint32_t{!pool.isName(index)};
    }
    groups[first / kGroupSize] = {.hasCell = hasCell, .firstCell = cells};
    cells += std::popcount(hasCell);
  }
  groups_ = groups.data();
  cells_ = arena.makeArray<Published<void*>>(cells).data();
}

void ResolvedConstants::relocateIn(SnapshotWriter& out, const ConstantPool& pool) const {
  out.relocate(groups_, cells_);
  for (uint32_t index = 0; index < pool.size(); ++index) {
    if (!pool.isName(index)) out.relocate((*this)[static_cast<uint16_t>(index)]);
  }
}

}  // namespace demi
