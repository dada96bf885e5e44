#pragma once

#include <vector>

#include "core/base/arena.h"
#include "core/model/published.h"
#include "core/model/root_table.h"
#include "core/model/safepoint_checks.h"

namespace demi {

struct Class;

// Classes that are unloaded together, with all their metadata. A class loader's classes are one group, except
// that each hidden class has a group of its own unless it was defined as STRONG. Array classes, and those
// that the VM generates, join the group of the class that they are made for.
//
// A group is live while a mirror or an instance of one of its classes is, while one of its methods is on a
// stack, and while the Java object of its loader is, if it is a loader's.
struct ClassGroup : Pinned {
  ClassGroup() = default;
  ClassGroup(MemoryMeter& metadata, Arena::ChunkSizes sizes) : meter(&metadata), arena(&metadata, sizes) {}
  virtual ~ClassGroup() = default;

  bool isPermanent = false;  // those of the boot, platform and application loaders are never unloaded
  bool isMarked = false;     // the collector's, while it marks
  bool isUnloaded = false;   // it is about to be deleted
  // The last marking found only compiled code to lead to it. The compiler then disregards its classes in type
  // profiles, or new code would keep it loaded in turn.
  Racy<bool> isKeptOnlyByCode;

  const MemoryMeter* meter = nullptr;  // that of MaxMetaspaceSize

  // Guards `arena` and `classes`.
  NoSafepointMutex mutex;
  Arena arena;  // what is made as its classes run
  std::vector<Class*> classes;

  // Its loader's Java object, mirrors from the other groups that it points into, and its classes' constants.
  // These and its own classes' mirrors are strong for as long as it is live.
  RootTable roots;
};

}  // namespace demi
