#include "gc/card_table.h"

#include <cstring>

namespace demi {
namespace {

constexpr size_t kCardsPerSummary = size_t{1} << (CardBarrier::kSummaryShift - CardBarrier::kCardShift);
static_assert(CardBarrier::kSummaryShift <= kRegionShift);

// The index of the first dirty entry in [from, to), or `to`.
size_t findDirty(const uint8_t* table, size_t from, size_t to) {
  const void* found = std::memchr(table + from, CardBarrier::kDirty, to - from);
  return found == nullptr ? to : static_cast<size_t>(static_cast<const uint8_t*>(found) - table);
}

uint8_t* takeByteTable(HeapMemory& memory, uint32_t shift) {
  return memory.takeTableForCode<uint8_t>(memory.size() >> shift, kAddressableBytes >> shift);
}

}  // namespace

CardTable::CardTable(HeapMemory& memory)
    : barrier_{.cards = takeByteTable(memory, CardBarrier::kCardShift),
               .summary = takeByteTable(memory, CardBarrier::kSummaryShift)},
      objectStarts_(memory.takeTable<uint16_t>(memory.size() >> CardBarrier::kCardShift)) {}

void CardTable::setClean(size_t offset, size_t size) const { fill(offset, size, CardBarrier::kClean); }

void CardTable::setYoung(size_t offset, size_t size) const { fill(offset, size, CardBarrier::kYoung); }

void CardTable::fill(size_t offset, size_t size, uint8_t value) const {
  std::memset(barrier_.cards + (offset >> CardBarrier::kCardShift), value, size >> CardBarrier::kCardShift);
  std::memset(barrier_.summary + (offset >> CardBarrier::kSummaryShift), CardBarrier::kClean,
              size >> CardBarrier::kSummaryShift);
}

bool CardTable::isDirty(size_t offset) const {
  return barrier_.cards[offset >> CardBarrier::kCardShift] == CardBarrier::kDirty &&
         barrier_.summary[offset >> CardBarrier::kSummaryShift] == CardBarrier::kDirty;
}

void CardTable::takeDirtyRuns(size_t limit, FunctionRef<void(size_t, size_t)> visit) const {
  uint8_t* cards = barrier_.cards;
  const size_t summaries = limit >> CardBarrier::kSummaryShift;
  for (size_t index = 0; (index = findDirty(barrier_.summary, index, summaries)) < summaries; ++index) {
    barrier_.summary[index] = CardBarrier::kClean;
    const size_t end = (index + 1) * kCardsPerSummary;
    for (size_t card = index * kCardsPerSummary; (card = findDirty(cards, card, end)) < end;) {
      const size_t first = card;
      while (card < end && cards[card] == CardBarrier::kDirty) cards[card++] = CardBarrier::kClean;
      visit(first * kCardSize, card * kCardSize);
    }
  }
}

}  // namespace demi
