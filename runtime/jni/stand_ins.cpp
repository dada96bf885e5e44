#include "runtime/jni/stand_ins.h"

#include <dlfcn.h>
#include <malloc.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <unordered_map>

#include "core/base/process_locks.h"
#include "runtime/jni/library_copies.h"

namespace demi {
namespace {

struct RegisteredCopy {
  const LibraryCopies* owner;
  std::string name;
  const BareLibrary* library;
};

// Those of all VMs, under the lock of SharedTable::LibraryCopies.
struct CopyRegistry {
  std::map<const void*, RegisteredCopy> copies;  // by the ends of their images
  std::unordered_map<void*, const LibraryCopies*> blocks;

  const RegisteredCopy* copyAt(const void* address) const {
    const auto found = copies.upper_bound(address);
    return found != copies.end() && found->second.library->image().data() <= address ? &found->second
                                                                                     : nullptr;
  }
};

// Never destroyed, since threads and VMs may outlive the process's static objects.
CopyRegistry& copyRegistry() {
  static CopyRegistry& registry = *new CopyRegistry;
  return registry;
}

// Memory.

// If there is no room to note the block, it is only not freed with its VM.
void* noteBlock(void* block, const void* caller) noexcept try {
  const Lock lock(mutexOf(SharedTable::LibraryCopies));
  const RegisteredCopy* copy = copyRegistry().copyAt(caller);
  if (block != nullptr && copy != nullptr) copyRegistry().blocks[block] = copy->owner;
  return block;
} catch (const std::bad_alloc&) {
  return block;
}

void* forgetBlock(void* block) {
  const Lock lock(mutexOf(SharedTable::LibraryCopies));
  copyRegistry().blocks.erase(block);
  return block;
}

void* mallocForCopy(size_t size) { return noteBlock(std::malloc(size), __builtin_return_address(0)); }

void* callocForCopy(size_t count, size_t size) {
  return noteBlock(std::calloc(count, size), __builtin_return_address(0));
}

void* memalignForCopy(size_t alignment, size_t size) {
  return noteBlock(memalign(alignment, size), __builtin_return_address(0));
}

void* reallocForCopy(void* block, size_t size) {
  return noteBlock(std::realloc(forgetBlock(block), size), __builtin_return_address(0));
}

void freeForCopy(void* block) { std::free(forgetBlock(block)); }

// The dynamic linker. The handle of a copy is its address.

void* dlopenForCopy(const char* file, int flags) noexcept try {
  const BareLibrary* user = nullptr;
  if (file != nullptr) {
    const Lock lock(mutexOf(SharedTable::LibraryCopies));
    if (const RegisteredCopy* caller = copyRegistry().copyAt(__builtin_return_address(0))) {
      user = caller->library;
      for (const auto& [end, copy] : copyRegistry().copies) {
        if (copy.owner == caller->owner && copy.name == libraryNameIn(file))
          return copy.library->image().data();
      }
    }
  }
  return dlopen(user != nullptr ? user->locate(file).c_str() : file, flags);
} catch (const std::bad_alloc&) {
  return nullptr;
}

void* dlsymForCopy(void* handle, const char* symbol) {
  {
    const Lock lock(mutexOf(SharedTable::LibraryCopies));
    if (const RegisteredCopy* copy = copyRegistry().copyAt(handle)) return copy->library->find(symbol);
  }
  return dlsym(handle, symbol);
}

// The rest.

int succeedWithoutEffect() { return 0; }

// ALSA has one handler for the process. libjsound's ignores errors, and so does this one, which stays mapped.
int silenceAlsa() {
  using Setter = int (*)(int (*handler)());
  void* alsa = dlopen("libasound.so.2", RTLD_LAZY | RTLD_NOLOAD);
  void* setter = alsa != nullptr ? dlsym(alsa, "snd_lib_error_set_handler") : nullptr;
  return setter != nullptr ? reinterpret_cast<Setter>(setter)(succeedWithoutEffect) : 0;
}

}  // namespace

void* findStandIn(std::string_view symbol) {
  const auto standIn = [](auto* function) { return reinterpret_cast<void*>(function); };
  if (symbol == "malloc") return standIn(mallocForCopy);
  if (symbol == "calloc") return standIn(callocForCopy);
  if (symbol == "memalign") return standIn(memalignForCopy);
  if (symbol == "realloc") return standIn(reallocForCopy);
  if (symbol == "free") return standIn(freeForCopy);
  if (symbol == "dlopen") return standIn(dlopenForCopy);
  if (symbol == "dlsym") return standIn(dlsymForCopy);
  // Fontconfig would lose its memory each time that it was closed.
  if (symbol == "dlclose") return standIn(succeedWithoutEffect);
  // These would leave the C library with pointers into the copy.
  if (symbol == "__cxa_atexit" || symbol == "putenv") return standIn(succeedWithoutEffect);
  if (symbol == "snd_lib_error_set_handler") return standIn(silenceAlsa);
  // All that the JNU_ helpers need of HotSpot.
  if (symbol == "jio_vsnprintf") return standIn(std::vsnprintf);
  if (symbol == "jio_vfprintf") return standIn(std::vfprintf);
  // Since 25, libawt and libfontmanager ask whether the whole JDK is one executable.
  if (symbol == "JVM_IsStaticallyLinked") return standIn(+[] { return false; });
  return nullptr;
}

void registerCopy(const LibraryCopies& owner, std::string_view name, const BareLibrary& copy) {
  const Lock lock(mutexOf(SharedTable::LibraryCopies));
  copyRegistry().copies.try_emplace(std::to_address(copy.image().end()), &owner, std::string(name), &copy);
}

void forgetCopiesOf(const LibraryCopies& owner) {
  const Lock lock(mutexOf(SharedTable::LibraryCopies));
  std::erase_if(copyRegistry().copies, [&](const auto& entry) { return entry.second.owner == &owner; });
  std::erase_if(copyRegistry().blocks, [&](const auto& entry) {
    if (entry.second == &owner) std::free(entry.first);
    return entry.second == &owner;
  });
}

}  // namespace demi
