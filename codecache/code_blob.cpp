#include "codecache/code_blob.h"

#include <algorithm>
#include <numeric>

#include "codecache/code_memory.h"
#include "codecache/compiled_code.h"
#include "core/base/check.h"

namespace demi {
namespace {

constexpr uint32_t kTargetKinds = std::to_underlying(Relocation::Target::PointerInMoves) + 1;

// Where an AArch64 movz or movk has its 16 bits.
constexpr uint32_t kMoveFieldShift = 5;
constexpr uint32_t kMoveFieldBits = 16;
constexpr uint32_t kMoveFieldMask = (1U << kMoveFieldBits) - 1;
constexpr size_t kMovesPerPointer = 3;

}  // namespace

uint32_t Relocation::applyTo(uint32_t current, ptrdiff_t distance) const {
  constexpr ptrdiff_t kSize = sizeof(current);
  if (target != Target::OopLiteral) {
    DEMI_CHECK(std::in_range<int32_t>(distance - kSize));
    return static_cast<uint32_t>(distance - kSize);
  }
  constexpr uint32_t kFieldShift = 5;
  constexpr uint32_t kFieldMask = (1U << 19) - 1;
  DEMI_CHECK(distance > 0 && distance / kSize <= kFieldMask / 2);
  return (current & ~(kFieldMask << kFieldShift)) | static_cast<uint32_t>(distance / kSize) << kFieldShift;
}

uintptr_t Relocation::pointerIn(const uint8_t* instructions) const {
  if (target == Target::Pointer) return loadUnaligned<uintptr_t>(instructions + offset);
  uintptr_t pointer = 0;
  for (size_t i = 0; i < kMovesPerPointer; ++i) {
    const auto move = loadUnaligned<uint32_t>(instructions + offset + (i * sizeof(uint32_t)));
    pointer |= uintptr_t{(move >> kMoveFieldShift) & kMoveFieldMask} << (i * kMoveFieldBits);
  }
  return pointer;
}

void Relocation::setPointerIn(uint8_t* instructions, uintptr_t pointer) const {
  if (target == Target::Pointer) return storeUnaligned(instructions + offset, pointer);
  for (size_t i = 0; i < kMovesPerPointer; ++i, pointer >>= kMoveFieldBits) {
    uint8_t* place = instructions + offset + (i * sizeof(uint32_t));
    const uint32_t others = loadUnaligned<uint32_t>(place) & ~(kMoveFieldMask << kMoveFieldShift);
    storeUnaligned(place, others | static_cast<uint32_t>((pointer & kMoveFieldMask) << kMoveFieldShift));
  }
  DEMI_CHECK(pointer == 0);
}

CodeBlob::CodeBlob(BlobKind kind, const SectionSizes& sizes) : kind_(kind) {
  std::partial_sum(sizes.begin(), sizes.end(), ends_.begin());
}

Bytes CodeBlob::section(Section section) const {
  const size_t index = std::to_underlying(section);
  const uint32_t start = index == 0 ? 0 : ends_[index - 1];
  return {reinterpret_cast<const uint8_t*>(this) + start, ends_[index] - start};
}

std::span<uint8_t> CodeBlob::writable(Section section) {
  const Bytes bytes = this->section(section);
  return {const_cast<uint8_t*>(bytes.data()), bytes.size()};
}

void CodeBlob::fill(Section section, std::span<const std::byte> contents) {
  if (!contents.empty()) std::memcpy(writable(section).data(), contents.data(), contents.size());
}

std::vector<uint8_t> CodeBlob::encodeRelocations(std::vector<Relocation> relocations,
                                                 const uint8_t* cacheStart) {
  std::ranges::sort(relocations, {}, &Relocation::offset);
  Unsigned5Writer out;
  uint32_t previous = 0;
  for (const Relocation& relocation : relocations) {
    const auto [offset, target, value] = relocation;
    const bool isStub = target == Relocation::Target::Stub;
    out.write(((offset - std::exchange(previous, offset)) * kTargetKinds) + std::to_underlying(target));
    if (relocation.isAbsolute()) continue;
    out.write(static_cast<uint32_t>(isStub ? value - reinterpret_cast<uintptr_t>(cacheStart) : value));
  }
  const Bytes bytes = out.bytes();
  return {bytes.begin(), bytes.end()};
}

void CodeBlob::decodeRelocations(FunctionRef<void(Relocation)> visit) const {
  uint32_t offset = 0;
  for (Unsigned5Reader in(section(Section::Relocations)); !in.atEnd();) {
    const uint32_t head = in.read();
    offset += head / kTargetKinds;
    Relocation relocation{.offset = offset, .target = static_cast<Relocation::Target>(head % kTargetKinds)};
    if (!relocation.isAbsolute()) relocation.value = in.read();
    visit(relocation);
  }
}

void CodeBlob::forEachRelocation(const uint8_t* cacheStart,
                                 FunctionRef<void(const Relocation&)> visit) const {
  decodeRelocations([&](Relocation relocation) {
    if (relocation.target == Relocation::Target::Stub)
      relocation.value += reinterpret_cast<uintptr_t>(cacheStart);
    if (!relocation.isAbsolute()) visit(relocation);
  });
}

const uint8_t* CodeBlob::targetOf(const Relocation& relocation) const {
  if (relocation.target == Relocation::Target::Stub) return std::bit_cast<const uint8_t*>(relocation.value);
  return entry_ + (section(Section::Oops).data() - section(Section::Code).data()) +
         (relocation.value * sizeof(Ref));
}

void CodeBlob::relocate(const CodeMemory& memory) {
  uint8_t* instructions = writable(Section::Code).data();
  entry_ = memory.executable() + memory.offsetOf(instructions);
  forEachRelocation(memory.executable(), [&](const Relocation& relocation) {
    uint8_t* place = instructions + relocation.offset;
    const ptrdiff_t distance = targetOf(relocation) - (entry_ + relocation.offset);
    storeUnaligned(place, relocation.applyTo(loadUnaligned<uint32_t>(place), distance));
  });
  memory.publish(memory.offsetOf(this), size());
}

}  // namespace demi
