// Gives the VM in the launcher mimalloc, and leaves the rest of the process the C and C++ libraries' own
// allocators.
//
// mimalloc's shared library also defines malloc, posix_memalign and operator new. If the launcher were linked
// against it, JNI libraries would get those, which misalign some blocks and abort where they should throw. So
// it is opened privately, and the launcher has its own definitions, which it does not export, of what the VM
// calls.
#include <dlfcn.h>
#include <malloc.h>
#include <mimalloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <new>

namespace demi {
namespace {

struct BlockFunctions {
  void* (*allocate)(size_t) = std::malloc;
  void (*release)(void*) = std::free;
  size_t (*usableSize)(void*) = malloc_usable_size;
  void (*collect)(bool) = [](bool /*force*/) {};
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): set once, before anything is allocated
constinit BlockFunctions blocks;

bool isLimited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

template <class Function>
void findFunction(void* library, const char* name, Function*& function) {
  function = library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
  if (function != nullptr) return;
  std::fprintf(stderr, "Error: %s\n", dlerror());
  _exit(1);
}

// Before any constructor of the default priority.
[[gnu::constructor(101)]] void chooseAllocator() {
  // mimalloc maps 32 MB for each thread, and malloc reserves 64 MB for each of its arenas but the first.
  if (isLimited(RLIMIT_AS)) mallopt(M_ARENA_MAX, 1);
  if (isLimited(RLIMIT_AS) || isLimited(RLIMIT_DATA)) return;
  void* library = dlopen(DEMI_MIMALLOC_NAME, RTLD_LAZY | RTLD_LOCAL);
  findFunction(library, "mi_malloc", blocks.allocate);
  findFunction(library, "mi_free", blocks.release);
  findFunction(library, "mi_usable_size", blocks.usableSize);
  findFunction(library, "mi_collect", blocks.collect);
}

}  // namespace
}  // namespace demi

void* mi_malloc(size_t size) noexcept { return demi::blocks.allocate(size); }
void mi_free(void* p) noexcept { demi::blocks.release(p); }
size_t mi_usable_size(const void* p) noexcept { return demi::blocks.usableSize(const_cast<void*>(p)); }
void mi_collect(bool force) noexcept { demi::blocks.collect(force); }

// The forms for arrays and without exceptions call these. The aligned ones stay with the C library.
void* operator new(size_t size) {
  void* block = demi::blocks.allocate(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void operator delete(void* block) noexcept { demi::blocks.release(block); }
void operator delete(void* block, size_t /*size*/) noexcept { demi::blocks.release(block); }
