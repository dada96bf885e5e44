#include "runtime/foreign/trampolines.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <new>
#include <utility>

#include "core/base/bits.h"
#include "core/base/descriptors.h"
#include "core/base/process_locks.h"
#include "runtime/foreign/c_frame.h"

namespace demi {
namespace {

// Of a block's code, which its records follow. It is a whole number of pages on any system.
constexpr size_t kTrampolineBlockSize = 64 * kKB;
static_assert(sizeof(Trampoline) == 32 && offsetof(Trampoline, entry) == 0);

#ifdef __aarch64__
constexpr auto kTrampolineCode = std::to_array<uint32_t>({
    0x1008'0010,  // adr x16, . + 65536
    0xf940'0211,  // ldr x17, [x16]
    0xd61f'0220,  // br x17
});
#else
constexpr auto kTrampolineCode = std::to_array<uint8_t>({
    0xf3, 0x0f, 0x1e, 0xfa,                    // endbr64
    0x4c, 0x8d, 0x15, 0xf5, 0xff, 0x00, 0x00,  // lea r10, [rip - 11 + 65536]
    0x41, 0xff, 0x22,                          // jmp [r10]
});
#endif

struct TrampolinePool {
  // What the newest block has not yet handed out.
  std::byte* fresh = nullptr;
  std::byte* freshEnd = nullptr;
  // A queue, so that a pointer that C uses by mistake after it was freed stays harmless for as long as can
  // be.
  Trampoline* firstFree = nullptr;
  Trampoline* lastFree = nullptr;
};
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it belongs to the process
constinit TrampolinePool trampolinePool;

// For sandboxes that let no mapping become executable later.
bool remapFromFile(std::byte* code) {
  const int file = [] {
    const StandardNumbersGuard guard;
    return memfd_create("demi-upcalls", MFD_CLOEXEC);
  }();
  if (file < 0) return false;
  const auto written = withoutWriteSignals(0, [&] { return write(file, code, kTrampolineBlockSize); });
  const bool isMapped =
      std::cmp_equal(written, kTrampolineBlockSize) &&
      mmap(code, kTrampolineBlockSize, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED;
  close(file);
  return isMapped;
}

// Returns the room for its records, or nullptr.
std::byte* mapTrampolineBlock() {
  void* block =
      mmap(nullptr, 2 * kTrampolineBlockSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return nullptr;
  auto* code = static_cast<std::byte*>(block);
  for (size_t offset = 0; offset < kTrampolineBlockSize; offset += sizeof(Trampoline))
    std::memcpy(code + offset, kTrampolineCode.data(), sizeof(kTrampolineCode));
  __builtin___clear_cache(static_cast<char*>(block), static_cast<char*>(block) + kTrampolineBlockSize);
  if (mprotect(block, kTrampolineBlockSize, PROT_READ | PROT_EXEC) == 0 || remapFromFile(code))
    return code + kTrampolineBlockSize;
  munmap(block, 2 * kTrampolineBlockSize);
  return nullptr;
}

}  // namespace

Trampoline* Trampoline::take() {
  TrampolinePool& pool = trampolinePool;
  const Lock lock(mutexOf(SharedTable::Trampolines));
  if (pool.fresh == pool.freshEnd) {
    if (pool.firstFree != nullptr) return std::exchange(pool.firstFree, pool.firstFree->nextFree);
    std::byte* records = mapTrampolineBlock();
    if (records == nullptr) return nullptr;
    pool.fresh = records;
    pool.freshEnd = records + kTrampolineBlockSize;
  }
  return new (std::exchange(pool.fresh, pool.fresh + sizeof(Trampoline))) Trampoline{.entry = demiEnterFromC};
}

void Trampoline::giveBack() {
  TrampolinePool& pool = trampolinePool;
  const Lock lock(mutexOf(SharedTable::Trampolines));
  nextFree = nullptr;
  (pool.firstFree == nullptr ? pool.firstFree : pool.lastFree->nextFree) = this;
  pool.lastFree = this;
}

int64_t Trampoline::codeAddress() const {
  return reinterpret_cast<int64_t>(this) - int64_t{kTrampolineBlockSize};
}

}  // namespace demi
