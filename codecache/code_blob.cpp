#include "codecache/code_blob.h"

#include <algorithm>
#include <numeric>

#include "codecache/code_memory.h"
#include "codecache/compiled_code.h"
#include "core/base/check.h"

namespace demi {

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
  for (const auto [offset, target, value] : relocations) {
    const bool isStub = target == Relocation::Target::Stub;
    out.write(((offset - std::exchange(previous, offset)) * 2) + (isStub ? 1 : 0));
    out.write(static_cast<uint32_t>(isStub ? value - reinterpret_cast<uintptr_t>(cacheStart) : value));
  }
  const Bytes bytes = out.bytes();
  return {bytes.begin(), bytes.end()};
}

void CodeBlob::forEachRelocation(const uint8_t* cacheStart,
                                 FunctionRef<void(const Relocation&)> visit) const {
  uint32_t offset = 0;
  for (Unsigned5Reader in(section(Section::Relocations)); !in.atEnd();) {
    const uint32_t head = in.read();
    const bool isStub = head % 2 != 0;
    offset += head / 2;
    visit({.offset = offset,
           .target = isStub ? Relocation::Target::Stub : Relocation::Target::Oop,
           .value = (isStub ? reinterpret_cast<uintptr_t>(cacheStart) : 0) + in.read()});
  }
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
    const ptrdiff_t distance = targetOf(relocation) - (entry_ + relocation.offset + sizeof(int32_t));
    DEMI_CHECK(std::in_range<int32_t>(distance));
    storeUnaligned(instructions + relocation.offset, static_cast<int32_t>(distance));
  });
  memory.publish(memory.offsetOf(this), size());
}

}  // namespace demi
