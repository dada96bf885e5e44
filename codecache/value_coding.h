#pragma once

#include <string>

#include "codecache/debug_info.h"

// Writes and reads the `location` and `values` of debug_info_format.h.
namespace demi {

// The words of a record before they are written, which is also the key by which equal records are shared.
using RecordWords = std::u32string;

void writeWords(Unsigned5Writer& out, std::u32string_view words);
void appendLocation(RecordWords& words, Location location);
Location readLocation(Unsigned5Reader& in);

// The last scope at one depth of inlining. `stack` also keeps what has been popped since the group began.
struct KnownValues : ScopeValues {
  uint32_t operands = 0;
};

// Writes the values of each scope as changes to those that came before it.
class ValuesWriter {
 public:
  explicit ValuesWriter(ZeroRuns runs) : stream(runs) {}

  // Returns where the group starts.
  uint32_t startGroup();
  void write(size_t depth, std::span<const Location> locals, std::span<const Location> stack);

  Unsigned5Writer stream;

 private:
  // Also applies them.
  void findChanges(KnownValues& known, std::span<const Location> locals, std::span<const Location> stack);
  void writeHead(uint32_t mask, uint32_t operandsChange);

  std::vector<KnownValues> known_;  // by depth of inlining
  std::vector<uint32_t> changes_;
  RecordWords words_;
};

// Applies one scope's changes to `known`.
void readValues(Unsigned5Reader& in, KnownValues& known);

}  // namespace demi
