#include "core/classfile/code.h"

#include <algorithm>

#include "core/base/arena.h"
#include "core/base/unsigned5.h"

namespace demi {
namespace {

// An entry of a line table is its bci's delta * 4 + its line's. A line delta of 0 there stands for any but 1
// to 3, and the signed delta follows.
constexpr uint32_t kLineSteps = 4;

struct LineEntry {
  uint32_t start = 0;
  int32_t line = 0;
};

// Sorts them, and leaves of several for one bci only the first and the last, which are all that count.
void putInOrder(std::vector<LineEntry>& entries) {
  std::ranges::stable_sort(entries, {}, &LineEntry::start);
  size_t kept = 0;
  for (const LineEntry entry : entries) {
    if (kept >= 2 && entries[kept - 2].start == entry.start) --kept;
    entries[kept++] = entry;
  }
  entries.resize(kept);
}

}  // namespace

std::vector<uint8_t> Code::encodeLineTable(const ConstantPool& pool) const {
  std::vector<LineEntry> entries;
  // There may be several tables, and their entries are in no order.
  attributes.forEach(pool, [&](std::string_view name, Bytes contents) {
    if (name != "LineNumberTable") return;
    AttributeReader table(contents);
    for (uint16_t left = table.u2(); left > 0; --left)
      entries.push_back({.start = table.u2(), .line = table.u2()});
    // So the memory needed goes by the length of the code, however many tables there are.
    if (entries.size() > 4 * bytecode.size()) putInOrder(entries);
  });
  putInOrder(entries);

  Unsigned5Writer out;
  for (LineEntry previous; const LineEntry entry : entries) {
    const int32_t step = entry.line - previous.line;
    const bool isShort = step > 0 && std::cmp_less(step, kLineSteps);
    out.write(((entry.start - previous.start) * kLineSteps) + (isShort ? step : 0));
    if (!isShort) out.writeSigned(step);
    previous = entry;
  }
  const Bytes bytes = out.bytes();
  return {bytes.begin(), bytes.end()};
}

// Of several entries for one bci, HotSpot takes the first there and the last after it.
int32_t Code::lineNumber(Bytes lineTable, uint32_t bci) const {
  if (!originalBci.empty()) bci = originalBci[bci];
  int32_t line = -1;
  LineEntry entry;
  for (Unsigned5Reader in(lineTable); !in.atEnd();) {
    const uint32_t word = in.read();
    entry.start += word / kLineSteps;
    if (entry.start > bci) break;
    line = entry.line += word % kLineSteps != 0 ? static_cast<int32_t>(word % kLineSteps) : in.readSigned();
    if (entry.start == bci) break;
  }
  return line;
}

Code decodeCode(Bytes attribute, Arena& arena) {
  AttributeReader reader(attribute);
  Code code;
  code.maxStack = reader.u2();
  code.maxLocals = reader.u2();
  code.bytecode = reader.take(reader.u4());
  const std::span handlers = arena.makeArray<ExceptionHandler>(reader.u2());
  for (ExceptionHandler& handler : handlers) {
    handler = {.start = reader.u2(), .end = reader.u2(), .handler = reader.u2(), .catchType = reader.u2()};
  }
  code.handlers = handlers;
  code.attributes = Attributes(reader.position());
  return code;
}

}  // namespace demi
