#pragma once

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "codecache/stub_symbol.h"
#include "core/base/bits.h"
#include "core/base/function_ref.h"

namespace demi {

class CodeMemory;
struct Relocation;

enum class BlobKind : uint8_t { Runtime, UncommonTrap, Deoptimization, Adapter, Buffer, Other, NMethod };

// The parts of a blob, in the order in which they lie: what runs comes first, and no part needs padding but
// the instructions, whose padding counts as `Stub`.
enum class Section : uint8_t { Header, Code, Stub, Metadata, Oops, Pcs, Data, Relocations };
inline constexpr size_t kSectionCount = std::to_underlying(Section::Relocations) + 1;
inline constexpr std::array<std::string_view, kSectionCount> kSectionNames{"hdr",  "code", "stub", "metadata",
                                                                           "oops", "pcs",  "data", "loc"};

// The header of one block of a code heap. C++ sees it through the writable view; only instructions are
// addressed through the executable one.
class CodeBlob {
 public:
  // Blocks and their instructions start at multiples of this.
  static constexpr size_t kAlignment = 32;
  using SectionSizes = std::array<uint32_t, kSectionCount>;

  BlobKind kind() const { return kind_; }
  bool isNMethod() const { return kind_ == BlobKind::NMethod; }
  uint32_t size() const { return ends_.back(); }
  Bytes section(Section section) const;
  // `Code` and `Stub` together.
  Bytes instructions() const { return {section(Section::Code).data(), section(Section::Metadata).data()}; }

  // The first instruction.
  const uint8_t* entry() const { return entry_; }
  uint32_t offsetOf(const void* pc) const {
    return static_cast<uint32_t>(static_cast<const uint8_t*>(pc) - entry_);
  }

  // The `Relocations` section for these. Stubs are recorded by their distance from `cacheStart`.
  static std::vector<uint8_t> encodeRelocations(std::vector<Relocation> relocations,
                                                const uint8_t* cacheStart);
  // Only those that are relative to the pc.
  void forEachRelocation(const uint8_t* cacheStart, FunctionRef<void(const Relocation&)> visit) const;
  const uint8_t* targetOf(const Relocation& relocation) const;

 protected:
  friend class CodeCache;
  CodeBlob(BlobKind kind, const SectionSizes& sizes);

  void decodeRelocations(FunctionRef<void(Relocation)> visit) const;
  std::span<uint8_t> writable(Section section);
  void fill(Section section, std::span<const std::byte> contents);
  // Makes the instructions right for where the blob now lies.
  void relocate(const CodeMemory& memory);

  const uint8_t* entry_ = nullptr;
  SectionSizes ends_{};
  BlobKind kind_;
};

// Code that belongs to no method. It is never moved or freed.
class StubBlob : public CodeBlob {
 public:
  std::string_view name() const { return name_; }
  // In the order in which they lie.
  std::span<const StubSymbol> symbols() const { return symbols_; }

 private:
  friend class CodeCache;
  StubBlob(BlobKind kind, std::string_view name, const SectionSizes& sizes)
      : CodeBlob(kind, sizes), name_(name) {}

  std::string_view name_;
  std::span<const StubSymbol> symbols_;
};

}  // namespace demi
