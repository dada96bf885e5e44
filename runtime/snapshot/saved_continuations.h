#pragma once

#include <list>

#include "runtime/snapshot/saved_frames.h"
#include "runtime/threads/java_thread.h"

// Virtual threads that are parked or asleep. Their frozen frames may be copies of compiled ones, which mean
// nothing in another code cache. So they are saved as a platform thread's are, and are frozen anew.
namespace demi {

class Instances;

// In a pause of `saver`'s. Throws SnapshotError.
void saveContinuations(JavaThread& saver, const Instances& instances, SnapshotWriter& out);

class RestoredContinuations {
 public:
  // Before any object has moved.
  RestoredContinuations(JavaThread& main, SnapshotReader& in);

  // Before any Java code runs. It allocates, and throws SnapshotError.
  void freeze();

 private:
  struct Thawed {
    Handle continuation;
    SavedFrames frames;
    std::vector<std::pair<Handle, uint32_t>> locks;  // each with whether it is a reentry
  };

  void freeze(Thawed& thawed) const;

  JavaThread& main_;
  std::list<Thawed> all_;
};

}  // namespace demi
