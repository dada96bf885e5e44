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
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

namespace demi {
namespace {

struct BlockFunctions {
  void* (*allocate)(size_t) = std::malloc;
  void (*release)(void*) = std::free;
  size_t (*usableSize)(void*) = malloc_usable_size;
  void (*collect)(bool) = [](bool /*force*/) {};
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): set once, before its first use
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

void openMimalloc() {
  if (isLimited(RLIMIT_AS) || isLimited(RLIMIT_DATA)) return;
  void* library = dlopen(DEMI_MIMALLOC_NAME, RTLD_LAZY | RTLD_LOCAL);
  findFunction(library, "mi_malloc", blocks.allocate);
  findFunction(library, "mi_free", blocks.release);
  findFunction(library, "mi_usable_size", blocks.usableSize);
  findFunction(library, "mi_collect", blocks.collect);
}

const BlockFunctions& allocator() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, openMimalloc);
  return blocks;
}

// mimalloc maps 32 MB for each thread, and malloc reserves 64 MB for each of its arenas but the first.
[[gnu::constructor]] void limitArenas() {
  if (isLimited(RLIMIT_AS)) mallopt(M_ARENA_MAX, 1);
}

// Opening mimalloc, and the pages that it touches for each size of block, would be a sixth of a short run. So
// the first blocks lie one after another in here, each after its size, and are never used again.
class FirstBlocks {
 public:
  // nullptr once one has not fitted.
  void* allocate(size_t size) {
    if (size > bytes_.size() || used_.load(std::memory_order_relaxed) > bytes_.size()) return nullptr;
    const size_t whole = (size + sizeof(size) + kAlignment - 1) & -kAlignment;
    const size_t start = used_.fetch_add(whole, std::memory_order_relaxed) + kAlignment;
    if (start + whole > bytes_.size()) return nullptr;
    std::memcpy(&bytes_[start - sizeof(size)], &size, sizeof(size));
    return &bytes_[start];
  }
  bool has(const void* block) const {
    return std::bit_cast<uintptr_t>(block) - std::bit_cast<uintptr_t>(bytes_.data()) < bytes_.size();
  }
  static size_t sizeOf(const void* block) { return static_cast<const size_t*>(block)[-1]; }

 private:
  static constexpr size_t kAlignment = alignof(std::max_align_t);

  std::atomic<size_t> used_ = 0;
  alignas(kAlignment) std::array<std::byte, size_t{512} << 10> bytes_{};
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it is the process's allocator
constinit FirstBlocks firstBlocks;

}  // namespace
}  // namespace demi

void* mi_malloc(size_t size) noexcept {
  void* block = demi::firstBlocks.allocate(size);
  return block != nullptr ? block : demi::allocator().allocate(size);
}
void mi_free(void* p) noexcept {
  if (p != nullptr && !demi::firstBlocks.has(p)) demi::blocks.release(p);
}
size_t mi_usable_size(const void* p) noexcept {
  if (p == nullptr) return 0;
  return demi::firstBlocks.has(p) ? demi::FirstBlocks::sizeOf(p)
                                  : demi::blocks.usableSize(const_cast<void*>(p));
}
void mi_collect(bool force) noexcept { demi::allocator().collect(force); }

// The forms for arrays and without exceptions call these. The aligned ones stay with the C library.
void* operator new(size_t size) {
  void* block = mi_malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void operator delete(void* block) noexcept { mi_free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { mi_free(block); }
