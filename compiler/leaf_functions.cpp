#include "compiler/leaf_functions.h"

#include <utility>

#include "core/base/check.h"

namespace demi {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it changes only while Demi is loaded
constinit const LeafEntry* newestLeaf = nullptr;

}  // namespace

LeafEntry::LeafEntry(uint32_t number, const void* address) noexcept
    : number_(number), address_(address), next_(newestLeaf) {
  DEMI_CHECK(addressOf(number) == nullptr);
  newestLeaf = this;
}

std::optional<uint32_t> LeafEntry::numberOf(const void* address) {
  for (const LeafEntry* entry = newestLeaf; entry != nullptr; entry = entry->next_) {
    if (entry->address_ == address) return entry->number_;
  }
  return std::nullopt;
}

const void* LeafEntry::addressOf(uint32_t number) {
  for (const LeafEntry* entry = newestLeaf; entry != nullptr; entry = entry->next_) {
    if (entry->number_ == number) return entry->address_;
  }
  return nullptr;
}

}  // namespace demi
