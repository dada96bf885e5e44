#include "runtime/support/string_table.h"

#include <algorithm>

namespace demi {

Ref StringTable::findOrAdd(size_t hash, FunctionRef<bool(Ref)> matches, Ref candidate) {
  const Lock lock(mutex_);
  for (auto [entry, last] = byHash_.equal_range(hash); entry != last;) {
    const Ref string = *entry->second;
    if (string == Ref::Null) {
      roots_.remove(entry->second);
      entry = byHash_.erase(entry);
    } else if (matches(string)) {
      return string;
    } else {
      ++entry;
    }
  }
  if (candidate == Ref::Null) return candidate;
  if (byHash_.size() >= sweepAt_) dropDead();
  byHash_.emplace(hash, roots_.add(candidate));
  return candidate;
}

void StringTable::dropDead() {
  std::erase_if(byHash_, [this](const auto& entry) {
    if (*entry.second != Ref::Null) return false;
    roots_.remove(entry.second);
    return true;
  });
  sweepAt_ = std::max(sweepAt_, 2 * byHash_.size());
}

}  // namespace demi
