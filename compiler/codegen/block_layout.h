#pragma once

#include "compiler/codegen/lowered_method.h"

namespace demi::codegen {

// The order of the blocks in the code, once the allocator has added its moves.
struct BlockLayout {
  explicit BlockLayout(const LoweredMethod& method);

  std::vector<lir::BlockId> order;
  // By block: where to jump in order to get there. A block that does nothing but jump is left out.
  std::vector<lir::BlockId> destination;
  std::vector<bool> startsHotLoop;  // by block
};

}  // namespace demi::codegen
