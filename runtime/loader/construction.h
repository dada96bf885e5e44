#pragma once

#include <optional>

#include "runtime/loader/group_state.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// Thrown under a Construction's lock, to become an OutOfMemoryError once that is released.
struct NoRoomForClass {
  std::string_view what;
};

// The making of one class, from when nothing but a lack of memory, or termination, can stop it. It holds
// ClassRegistry::definitionMutex, so no Java code may run meanwhile. Unless it is committed it leaves nothing
// behind.
//
// The mirror is the last thing that may be refused, because the collector reads the class of even a dead
// mirror to learn its size.
class Construction : Pinned {
 public:
  Construction(JavaThread& current, GroupState& owner);
  ~Construction();

  JavaThread& thread;
  GroupState& group;

  Arena& arena() const { return group.definitions; }
  uint32_t takeInterfaceId();
  // Between steps that may take much time or memory. It polls, and throws NoRoomForClass.
  void checkIn() const;

  // Gives the class its id and its mirror, which it returns, and adds it to the group. `keep` runs once the
  // class is there to stay, in a NoSafepointScope, and must not fail.
  Handle commit(Class& type, FunctionRef<void()> keep = [] {});

 private:
  BlockingLock lock_;
  Arena::Mark start_;
  std::optional<uint32_t> interfaceId_;
  ClassId id_ = ClassId::None;
  bool isCommitted_ = false;
};

}  // namespace demi
