#include "codecache/value_coding.h"

#include <algorithm>
#include <bit>

namespace demi {
namespace {

constexpr uint32_t kLargeChange = 4;
constexpr uint32_t kSlotsPerMask = 24;
constexpr uint32_t kAnotherMask = 1U << kSlotsPerMask;
constexpr uint32_t kLocationKinds = 5;
constexpr int64_t kSmallConstantLimit = 1 << 28;

Location canonical(Location location) {
  return location.kind == Location::Kind::Constant ? Location::constant(location.value) : location;
}

// A mask numbers the operands first, and then the locals. `known` grows as needed.
Location& slotOf(KnownValues& known, uint32_t index) {
  std::vector<Location>& slots = index < known.operands ? known.stack : known.locals;
  if (index >= known.operands) index -= known.operands;
  if (index >= slots.size()) slots.resize(index + 1);
  return slots[index];
}

}  // namespace

void appendLocation(RecordWords& words, Location location) {
  location = canonical(location);
  const auto append = [&](uint32_t payload) {
    words.push_back((payload * kLocationKinds) + std::to_underlying(location.kind));
  };
  if (location.kind != Location::Kind::Constant) {
    append(static_cast<uint32_t>(location.value));
  } else if (location.value > -kSmallConstantLimit && location.value < kSmallConstantLimit) {
    append(Unsigned5::zigzag(static_cast<int32_t>(location.value)));
  } else {
    append(0);
    words.push_back(static_cast<uint32_t>(location.value));
    words.push_back(static_cast<uint32_t>(location.value >> 32));
  }
}

void writeWords(Unsigned5Writer& out, std::u32string_view words) {
  for (const char32_t word : words) out.write(word);
}

Location readLocation(Unsigned5Reader& in) {
  const uint32_t word = in.read();
  if (word == 0) return {};
  const auto kind = static_cast<Location::Kind>(1 + ((word - 1) % kLocationKinds));
  const uint32_t payload = (word - 1) / kLocationKinds;
  if (kind != Location::Kind::Constant) return {.kind = kind, .value = payload};
  if (payload != 0) return Location::constant(Unsigned5::unzigzag(payload));
  const uint64_t low = in.read();
  return Location::constant(static_cast<int64_t>(low | (uint64_t{in.read()} << 32)));
}

uint32_t ValuesWriter::startGroup() {
  for (KnownValues& values : known_) {
    values.locals.clear();
    values.stack.clear();
    values.operands = 0;
  }
  return stream.position();
}

void ValuesWriter::write(size_t depth, std::span<const Location> locals, std::span<const Location> stack) {
  if (depth == known_.size()) known_.emplace_back();
  KnownValues& known = known_[depth];
  const auto operands = static_cast<uint32_t>(stack.size());
  const uint32_t operandsChange = operands ^ std::exchange(known.operands, operands);
  findChanges(known, locals, stack);
  auto next = changes_.begin();
  for (uint32_t first = 0; first == 0 || next != changes_.end(); first += kSlotsPerMask) {
    uint32_t mask = 0;
    words_.clear();
    for (; next != changes_.end() && *next - first < kSlotsPerMask; ++next) {
      mask |= 1U << (*next - first);
      appendLocation(words_, slotOf(known, *next));
    }
    if (next != changes_.end()) mask |= kAnotherMask;
    first == 0 ? writeHead(mask, operandsChange) : stream.write(mask);
    writeWords(stream, words_);
  }
}

void ValuesWriter::findChanges(KnownValues& known, std::span<const Location> locals,
                               std::span<const Location> stack) {
  const uint32_t operands = known.operands;
  const auto update = [&](uint32_t index, Location location) {
    if (std::exchange(slotOf(known, index), location) != location) changes_.push_back(index);
  };
  changes_.clear();
  for (uint32_t i = 0; i < operands; ++i) update(i, canonical(stack[i]));
  for (uint32_t i = 0; i < std::max(locals.size(), known.locals.size()); ++i)
    update(operands + i, i < locals.size() ? canonical(locals[i]) : Location{});
  known.locals.resize(locals.size());
}

void ValuesWriter::writeHead(uint32_t mask, uint32_t operandsChange) {
  stream.write((mask * (kLargeChange + 1)) + std::min(operandsChange, kLargeChange));
  if (operandsChange >= kLargeChange) stream.write(operandsChange - kLargeChange);
}

void readValues(Unsigned5Reader& in, KnownValues& known) {
  const uint32_t head = in.read();
  const uint32_t change = head % (kLargeChange + 1);
  known.operands ^= change == kLargeChange ? change + in.read() : change;
  uint32_t mask = head / (kLargeChange + 1);
  for (uint32_t first = 0;; first += kSlotsPerMask, mask = in.read()) {
    for (uint32_t bits = mask % kAnotherMask; bits != 0; bits &= bits - 1)
      slotOf(known, first + std::countr_zero(bits)) = readLocation(in);
    if (mask < kAnotherMask) return;
  }
}

}  // namespace demi
