#pragma once

#include <vector>

#include "codecache/stub_symbol.h"
#include "compiler/codegen/assembler.h"

namespace demi::codegen {

// Divides the stubs' code into named routines as it is written.
class StubRoutines {
 public:
  StubRoutines(Assembler& assembler, uint32_t gap) : as_(assembler), gap_(gap) {}

  // The routine before must not fall through into this one. Returns its offset.
  uint32_t begin(StubSymbol symbol) {
    end();
    symbol.offset = as_.offset();
    return symbols_.emplace_back(std::move(symbol)).offset;
  }

  std::vector<StubSymbol> finish() {
    end();
    return std::move(symbols_);
  }

 private:
  void end() {
    if (symbols_.empty()) return;
    const uint32_t end = as_.offset();
    symbols_.back().size = end - symbols_.back().offset;
    while (as_.offset() < end + gap_) as_.ret();
  }

  Assembler& as_;
  uint32_t gap_;
  std::vector<StubSymbol> symbols_;
};

}  // namespace demi::codegen
