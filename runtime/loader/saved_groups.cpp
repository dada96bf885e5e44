// Groups of classes in a snapshot. Their arenas and roots are kept as they are. The objects that own those
// have locks and containers, so each is constructed anew, but in room that the snapshot has left for it,
// where its classes' pointers lead.

#include <algorithm>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "runtime/loader/class_registry.h"

namespace demi {
namespace {

template <class Group>
struct InSnapshot final : Group {
  using Group::Group;

  static void* operator new(size_t /*size*/, void* room) { return room; }
  // NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp): the room goes with the snapshot
  static void operator delete(void* /*room*/) {}
};

void* roomOf(GroupState& group) {
  LoaderState* loader = group.asLoader();
  return loader != nullptr ? static_cast<void*>(loader) : &group;
}

void saveGroup(SnapshotWriter& out, GroupState& group, size_t mostBytes) {
  out.put(group.asLoader() != nullptr);
  out.put(group.isPermanent);
  out.putPointer(roomOf(group));
  size_t bytes = group.tables.bytes();
  for (const Arena* arena : {&group.arena, &group.definitions, &group.files}) {
    arena->save(out);
    bytes += arena->reservedBytes();
  }
  out.put(std::min(bytes, mostBytes));
  group.roots.save(out);
  out.putPointers(group.classes);
  out.putPointers(group.dependencies);
  out.put(group.errors.size());
  for (const auto& [site, error] : group.errors) {
    out.putPointer(site.first);
    out.put(site.second);
    out.putPointer(error);
  }
  if (const LoaderState* loader = group.asLoader()) {
    out.putPointer(loader->object);
    loader->dictionary.save(out);
    loader->modules.save(out);
    loader->packages.save(out);
    out.put(std::array{loader->isParallel, loader->isReflective, loader->isPlatform});
  }
}

std::unique_ptr<GroupState> restoreGroup(SnapshotReader& in, ClassRegistry& registry) {
  const auto isLoader = in.take<bool>();
  const auto isPermanent = in.take<bool>();
  void* room = in.take<void*>();
  std::unique_ptr<GroupState> group;
  if (isLoader) {
    group.reset(new (room) InSnapshot<LoaderState>(registry, isPermanent));
  } else {
    group.reset(new (room) InSnapshot<GroupState>(registry, isPermanent));
  }
  for (Arena* arena : {&group->arena, &group->definitions, &group->files}) arena->restore(in);
  group->tables.set(in.take<size_t>());
  group->roots.restore(in);
  const std::span classes = in.takeArray<Class*>();
  group->classes.assign(classes.begin(), classes.end());
  for (const ClassGroup* other : in.takeArray<const ClassGroup*>()) group->dependencies.insert(other);
  for (auto left = in.take<size_t>(); left > 0; --left) {
    const GroupState::Site site{in.take<const void*>(), in.take<uint32_t>()};
    group->errors.emplace(site, in.take<const Ref*>());
    group->hasErrors.set(true);
  }
  if (LoaderState* loader = group->asLoader()) {
    in.take(loader->object);
    loader->dictionary.restore(in);
    loader->modules.restore(in);
    loader->packages.restore(in);
    std::tie(loader->isParallel, loader->isReflective, loader->isPlatform) =
        std::tuple_cat(in.take<std::array<bool, 3>>());
  }
  return group;
}

}  // namespace

void ClassRegistry::keepIn(SnapshotWriter& out) {
  using enum SnapshotWriter::Kind;
  visitGroups([&](ClassGroup& each) {
    auto& group = static_cast<GroupState&>(each);
    out.keep(Room, roomOf(group), group.asLoader() != nullptr ? sizeof(LoaderState) : sizeof(GroupState));
    for (const Arena* arena : {&group.arena, &group.definitions})
      arena->forEachStretch([&](Bytes stretch) { out.keep(Metadata, stretch.data(), stretch.size()); });
    group.files.forEachStretch([&](Bytes stretch) { out.keep(Files, stretch.data(), stretch.size()); });
    group.roots.keepIn(out);
  });
}

void ClassRegistry::save(SnapshotWriter& out, size_t mostBootBytes) {
  saveGroup(out, *boot_, mostBootBytes);
  std::vector<GroupState*> others;
  for (GroupState* group = newestGroup_; group != nullptr; group = group->older) others.push_back(group);
  out.put(others.size());
  for (GroupState* group : std::views::reverse(others)) saveGroup(out, *group, SIZE_MAX);
  constraints.save(out);
  out.putPointer(emptyTable_);
  out.put(*bootUnnamedModule.get());
  out.put(std::array{defined, unloaded, initialized});
  out.putArray(freeInterfaceIds_);
  out.put(interfaceIds_);
  out.put(hiddenClasses_);
}

void ClassRegistry::restore(SnapshotReader& in, RootTable& globalRoots) {
  boot_.reset(restoreGroup(in, *this).release()->asLoader());
  for (auto left = in.take<size_t>(); left > 0; --left) addGroup(restoreGroup(in, *this));
  constraints.restore(in);
  in.take(emptyTable_);
  bootUnnamedModule.set(globalRoots.add(in.take<SavedRef>()));
  hasBootLayer.set(true);
  std::tie(defined, unloaded, initialized) = std::tuple_cat(in.take<std::array<ClassTally, 3>>());
  const std::span freeIds = in.takeArray<uint32_t>();
  freeInterfaceIds_.assign(freeIds.begin(), freeIds.end());
  in.take(interfaceIds_);
  freeInterfaceIds_.reserve(interfaceIds_);
  in.take(hiddenClasses_);
}

}  // namespace demi
