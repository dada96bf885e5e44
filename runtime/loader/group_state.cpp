#include "runtime/loader/group_state.h"

#include "runtime/loader/class_registry.h"

namespace demi {
namespace {

// Most groups that can be unloaded have one small class.
Arena::ChunkSizes chunkSizesFor(bool isPermanent) {
  return isPermanent ? Arena::ChunkSizes{} : Arena::ChunkSizes{.smallest = 512};
}

// The group itself or the loader that it is part of, and the first chunk of its roots.
constexpr size_t kEmptyGroupBytes = sizeof(LoaderState) + 512;
constexpr size_t kRootBytes = 8;

}  // namespace

void YoungRootHolders::add(GroupState& group) {
  if (group.isAmongYoungRootHolders) return;
  const Lock lock(mutex_);
  groups_.push_back(&group);
  group.isAmongYoungRootHolders = true;
}

void YoungRootHolders::visit(FunctionRef<void(ClassGroup&)> scan) {
  std::erase_if(groups_, [&](GroupState* group) {
    scan(*group);
    group->isAmongYoungRootHolders = group->roots.mayHoldYoung();
    return !group->isAmongYoungRootHolders;
  });
}

void YoungRootHolders::forgetUnloaded() {
  std::erase_if(groups_, [](const GroupState* group) { return group->isUnloaded; });
}

GroupState::GroupState(ClassRegistry& registry, bool isForGood)
    : ClassGroup(registry.meterFor(isForGood), chunkSizesFor(isForGood)),
      definitions(&registry.meterFor(isForGood), chunkSizesFor(isForGood)),
      files(&registry.meterFor(isForGood), {}),
      tables(&registry.meterFor(isForGood)),
      youngRootHolders(registry.youngRootHolders) {
  isPermanent = isForGood;
  tables.add(kEmptyGroupBytes);
}

const Ref* GroupState::addRoot(BareRef object) {
  youngRootHolders.add(*this);
  tables.add(kRootBytes);
  return roots.add(object);
}

void GroupState::dependOn(const Class& type) {
  if (type.group == this || type.group->isPermanent) return;
  const NoSafepointLock lock(mutex);
  if (dependencies.contains(type.group)) return;
  addRoot(type.mirror);
  dependencies.insert(type.group);
  tables.add(kTableEntryBytes);
}

void GroupState::rememberError(Site site, const Handle& error) {
  if (errors.contains(site)) return;
  errors.emplace(site, addRoot(error.ref()));
  tables.add(kTableEntryBytes);
  hasErrors.set(true);
}

Handle GroupState::errorAt(Thread& thread, Site site) {
  if (!hasErrors.get()) return {};
  const NoSafepointLock lock(mutex);
  const auto found = errors.find(site);
  return found == errors.end() || found->second == nullptr ? Handle{} : Handle(thread, *found->second);
}

void GroupState::markUnloaded() {
  const NoSafepointLock lock(mutex);
  isUnloaded = true;
  for (Arena* each : {&arena, &definitions, &files}) each->detachFromMeter();
  tables.detach();
}

}  // namespace demi
