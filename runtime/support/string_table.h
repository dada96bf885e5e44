#pragma once

#include <unordered_map>

#include "core/base/function_ref.h"
#include "core/model/handle.h"
#include "core/model/root_table.h"

namespace demi {

// The interned strings, held weakly.
class StringTable : Pinned {
 public:
  // The string with this hash for which `matches` holds. If there is none, `candidate` is entered and
  // returned, unless it is null.
  Ref findOrAdd(size_t hash, FunctionRef<bool(Ref)> matches, Ref candidate);

  // The collector sets the roots of dead strings to null.
  RootTable& roots() { return roots_; }

 private:
  void dropDead();

  Mutex mutex_;
  RootTable roots_;
  std::unordered_multimap<size_t, const Ref*> byHash_;
  size_t sweepAt_ = 4096;
};

}  // namespace demi
