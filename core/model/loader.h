#pragma once

#include <string_view>
#include <vector>

#include "core/base/arena.h"
#include "core/base/mutex.h"
#include "core/model/root_table.h"

namespace demi {

struct Class;

// The metadata of one class loader, which lives and dies as a whole. It is live while its Java object, a
// mirror of one of its classes or an instance of one is, or while one of its methods is on a stack.
struct Loader : Pinned {
  virtual ~Loader() = default;

  // Guards `arena` and `classes`. Nothing that can reach a safepoint runs under it.
  Mutex mutex;
  Arena arena;
  std::vector<Class*> classes;  // those it defined, arrays included

  // Its Java object, mirrors of other loaders' classes that it has resolved, and its classes' constants.
  // These and its own classes' mirrors are strong for as long as it is live.
  RootTable roots;
  const Ref* object = nullptr;  // in `roots`; nullptr for the boot loader

  bool isPermanent = false;  // the boot, platform and application loaders are never unloaded
  bool isMarked = false;     // the collector's, during a full collection

  bool isBoot() const { return object == nullptr; }
};

}  // namespace demi
