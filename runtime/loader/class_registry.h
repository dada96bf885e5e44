#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "core/base/os_memory.h"
#include "core/classfile/jimage.h"
#include "core/model/class.h"
#include "core/model/handle.h"
#include "core/model/loader.h"
#include "runtime/loader/loader_constraints.h"

namespace demi {

class JavaThread;
class Vm;

// A Loader with what only class loading needs. Its mutex guards these too.
struct LoaderState final : Loader {
  // What failed: a Class and a constant's index, a Method and a bci, or a Class and 0 for its initializer.
  using Site = std::pair<const void*, uint32_t>;

  static LoaderState& of(Loader& loader) { return static_cast<LoaderState&>(loader); }

  Class* find(std::string_view name);
  // Keeps the loader of `type` alive for as long as this one.
  void dependOn(const Class& type);

  // The first error remembered for a site is the one that stays.
  void rememberError(Site site, const Handle& error);
  Handle errorAt(JavaThread& thread, Site site);

  std::unordered_map<std::string_view, Class*> dictionary;  // the classes it defined or was asked for
  std::unordered_set<const Loader*> dependencies;
  std::map<Site, const Ref*> errors;
  Published<bool> hasErrors;  // spares nearly every resolution the lock
  // Its named modules, among its roots, by their own names and by those of their packages.
  std::unordered_map<std::string_view, const Ref*> modules;
  std::unordered_map<std::string_view, const Ref*> packages;
  std::vector<std::shared_ptr<void>> attachments;  // whatever else must last exactly as long
  size_t countedBytes = 0;                         // of its arena, towards MaxMetaspaceSize
  // Whether it may be asked for several classes at once. If not, the VM locks its object first.
  bool isParallel = true;
  // Whether it holds the accessors that reflection generates, which may use any member.
  bool isReflective = false;
};

// One VM's loaders, and what their classes share.
class ClassRegistry : Pinned {
 public:
  // Throws VmError.
  explicit ClassRegistry(const std::string& javaHome);

  const JImage& image() const { return image_; }
  // Call for each class that any loader defines. Now and then it gives up the image's resident pages.
  void noteDefinition();
  LoaderState& boot() { return boot_; }
  // Makes the loader's state if this is its first use.
  LoaderState& stateOf(const Handle& classLoader);

  // A number for Class::interfaceId. They are kept small, since that keeps the itables small.
  uint32_t allocateInterfaceId();
  InterfaceTable* emptyInterfaceTable() { return &emptyTable_; }
  uint64_t nextHiddenSuffix();

  // The size of all arenas, once the growth of this loader's has been counted.
  size_t countMetadata(LoaderState& loader);

  // These two run in a pause.
  void visitLoaders(FunctionRef<void(Loader&)> visit);
  void unload(Vm& vm, std::span<Loader* const> dead);

  Racy<uint64_t> unloadedCount;  // without arrays

  // Held, as a BlockingLock, from the last check for a duplicate until a class is in its dictionary. It also
  // guards the constraints.
  Mutex definitionMutex;
  LoaderConstraints constraints;

  // Guards the changes of Class::state, which threads wait for.
  Mutex stateMutex;
  Condition stateChanged;

 private:
  MappedFile imageFile_;
  JImage image_;
  LoaderState boot_;
  InterfaceTable emptyTable_{nullptr};
  Racy<uint32_t> definitions_;

  Mutex mutex_;
  std::vector<std::unique_ptr<LoaderState>> loaders_;
  std::vector<uint32_t> freeInterfaceIds_;
  uint32_t interfaceIds_ = 0;
  uint64_t hiddenClasses_ = 0;
  size_t metadataBytes_ = 0;
};

}  // namespace demi
