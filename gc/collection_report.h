#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace demi {

struct SpaceSize {
  size_t used = 0;
  size_t committed = 0;
};

// How the heap's used and committed bytes are divided. A large object counts as eden until it has survived a
// pause, and then as old, as it does when the generations are sized.
struct HeapSizes {
  SpaceSize eden;
  SpaceSize survivors;
  SpaceSize old;
};

enum class CollectionKind : uint8_t { Young, Full, Remark };

// What the host is told of each collection.
struct CollectionReport {
  CollectionKind kind = CollectionKind::Young;
  std::string_view cause;  // a literal
  bool coversOld = true;   // false for a young pause that has emptied no old region
  size_t workers = 1;
  int64_t pauseNanos = 0;
};

}  // namespace demi
