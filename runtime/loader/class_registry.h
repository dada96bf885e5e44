#pragma once

#include <string>

#include "core/base/os_memory.h"
#include "core/classfile/jimage.h"
#include "core/model/class.h"
#include "core/model/handle.h"
#include "core/model/loader.h"
#include "runtime/boot_paths/boot_paths.h"
#include "runtime/loader/group_state.h"
#include "runtime/loader/loader_constraints.h"
#include "runtime/loader/name_table.h"

namespace demi {

class JavaThread;
class Vm;
struct Flags;

// A Loader and its group, with what only class loading needs. The group's mutex guards these too.
struct LoaderState : Loader, GroupState {
  LoaderState(ClassRegistry& registry, bool isForGood) : GroupState(registry, isForGood) { group = this; }

  static LoaderState& of(Loader& loader) { return static_cast<LoaderState&>(loader); }

  Class* find(std::string_view name);
  void addToDictionary(Class& type);
  LoaderState* asLoader() override { return this; }

  NameTable<Class> dictionary;    // the classes it defined or was asked for
  NameTable<const Ref> modules;   // the roots of its named modules
  NameTable<const Ref> packages;  // the same roots, by the names of their packages
  // Whether it may be asked for several classes at once. If not, the VM locks its object first.
  bool isParallel = true;
  // Whether it holds the accessors that reflection generates, which may use any member.
  bool isReflective = false;
  bool isPlatform = false;
};

// Counts classes other than arrays, and the bytes of their files. Any thread may use it.
class ClassTally {
 public:
  void add(const Class& type) {
    __atomic_fetch_add(&count_, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&fileBytes_, type.file.size(), __ATOMIC_RELAXED);
  }
  uint64_t count() const { return __atomic_load_n(&count_, __ATOMIC_RELAXED); }
  uint64_t fileBytes() const { return __atomic_load_n(&fileBytes_, __ATOMIC_RELAXED); }

 private:
  uint64_t count_ = 0;
  uint64_t fileBytes_ = 0;
};

// One VM's loaders, and what their classes share.
class ClassRegistry : Pinned {
 public:
  // The image lies at `imageAddress` if that is free. Throws VmError.
  explicit ClassRegistry(const Flags& flags, uintptr_t imageAddress = 0);
  ~ClassRegistry();

  const JImage& image() const { return image_; }
  const struct stat& imageStatus() const { return imageFile_.status(); }
  // Call for each class that any loader defines. Now and then it gives up the image's resident pages.
  void noteDefinition();
  void releaseImagePages() const { imageFile_.releasePages(); }
  LoaderState& boot() { return *boot_; }
  // Makes the loader's state if this is its first use, which may collect and throw OutOfMemoryError.
  LoaderState& stateOf(JavaThread& thread, const Handle& classLoader);
  // From here on the collector knows the group, and may unload it.
  void addGroup(std::unique_ptr<GroupState> group) noexcept;

  // A number for Class::interfaceId. They are kept small, since that keeps the itables small.
  uint32_t allocateInterfaceId();
  void releaseInterfaceId(uint32_t id);
  InterfaceTable* emptyInterfaceTable() { return emptyTable_; }
  uint64_t nextHiddenSuffix();

  MemoryMeter& meterFor(bool isPermanent) { return isPermanent ? metadata : unloadableMetadata; }

  // These two run in a pause.
  void visitGroups(FunctionRef<void(ClassGroup&)> visit);
  void unload(Vm& vm, std::span<ClassGroup* const> dead);

  // For a snapshot, which sees to the classes themselves: see saved_groups.cpp. The boot loader's metadata
  // will count as at most `mostBootBytes`. Restoring comes before any class is loaded.
  void keepIn(SnapshotWriter& out);
  void save(SnapshotWriter& out, size_t mostBootBytes);
  void restore(SnapshotReader& in, RootTable& globalRoots);

  MemoryMeter metadata;  // all that counts towards MaxMetaspaceSize
  MemoryMeter unloadableMetadata{&metadata};
  YoungRootHolders youngRootHolders;
  ClassTally defined;
  ClassTally unloaded;
  ClassTally initialized;
  // A global root. Other loaders keep their unnamed module in their Java object, which the boot loader lacks.
  Published<const Ref*> bootUnnamedModule;
  BootPaths bootPaths;
  // Whether the boot has defined its modules, so that a package outside them belongs to the unnamed one.
  Published<bool> hasBootLayer;

  // Held, as a BlockingLock, from the check for a duplicate until the class is built and in its dictionary.
  // It also guards the constraints.
  Mutex definitionMutex;
  LoaderConstraints constraints{metadata};

  // Guards the changes of Class::state, which threads wait for.
  Mutex stateMutex;
  Condition stateChanged;

 private:
  MappedFile imageFile_;
  JImage image_;
  std::unique_ptr<LoaderState> boot_ = std::make_unique<LoaderState>(*this, true);
  InterfaceTable* emptyTable_ = boot_->arena.make<InterfaceTable>();
  Racy<uint32_t> definitions_;

  Mutex mutex_;
  GroupState* newestGroup_ = nullptr;  // the registry owns all in this list, which leaves out the boot loader
  std::vector<uint32_t> freeInterfaceIds_;
  uint32_t interfaceIds_ = 0;
  uint64_t hiddenClasses_ = 0;
};

}  // namespace demi
