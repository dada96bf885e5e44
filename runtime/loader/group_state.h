#pragma once

#include <map>
#include <memory>
#include <unordered_set>

#include "core/model/class.h"
#include "core/model/class_group.h"
#include "core/model/handle.h"

namespace demi {

class ClassRegistry;
struct GroupState;
struct LoaderState;

// What MaxMetaspaceSize is charged for an entry in one of the standard containers, with its share of their
// spare room.
inline constexpr size_t kTableEntryBytes = 64;

// The groups that may have roots to young objects. They spare a young pause a look at every hidden class.
class YoungRootHolders : Pinned {
 public:
  void add(GroupState& group);
  // These two run in a pause.
  void visit(FunctionRef<void(ClassGroup&)> scan);
  void forgetUnloaded();

 private:
  Mutex mutex_;
  std::vector<GroupState*> groups_;
};

// A ClassGroup with what only the runtime needs. Its mutex guards these too, unless they say otherwise.
struct GroupState : ClassGroup {
  // What failed: a Class and a constant's index, a Method and a bci, or a Class and 0 for its initializer.
  using Site = std::pair<const void*, uint32_t>;

  GroupState(ClassRegistry& registry, bool isForGood);

  static GroupState& of(const Class& type) { return static_cast<GroupState&>(*type.group); }

  // nullptr unless it is a loader's own.
  virtual LoaderState* asLoader() { return nullptr; }

  // These take the mutex. The first keeps `type` loaded for as long as this group is.
  void dependOn(const Class& type);
  Handle errorAt(Thread& thread, Site site);

  // For these the caller holds it.
  const Ref* addRoot(BareRef object);
  // The first error remembered for a site is the one that stays.
  void rememberError(Site site, const Handle& error);

  // In a pause. A compiler may go on reading its memory for a while, but that no longer counts.
  void markUnloaded();

  // What defining its classes has made, and their files. ClassRegistry::definitionMutex guards both, so the
  // latest definition can be undone.
  Arena definitions;
  Arena files;

  MemoryCharge tables;  // for all that is in no arena
  std::unordered_set<const ClassGroup*> dependencies;
  std::map<Site, const Ref*> errors;               // nullptr where a site must not fail any more
  Published<bool> hasErrors;                       // spares nearly every resolution the lock
  std::vector<std::shared_ptr<void>> attachments;  // whatever else must last exactly as long

  YoungRootHolders& youngRootHolders;
  bool isAmongYoungRootHolders = false;
  GroupState* older = nullptr;  // in the registry's list
};

}  // namespace demi
