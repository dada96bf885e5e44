#include "runtime/os/side_stack.h"

#include <atomic>
#include <map>
#include <new>
#include <utility>

#include "core/base/machine.h"
#include "core/base/process_locks.h"
#include "runtime/os/native_stack.h"

// Calls `function` with `argument`, on the stack that begins at `top`. The frame pointer leads back, for this
// and for debuggers.
extern "C" [[gnu::visibility("hidden")]] void demiCallOnStack(void* argument, void (*function)(void*),
                                                              void* top);

asm(R"(
  .pushsection .text.demiCallOnStack, "ax", %progbits
  .globl demiCallOnStack
  .hidden demiCallOnStack
  .type demiCallOnStack, %function
  .p2align 4
demiCallOnStack:
  .cfi_startproc)"
#ifdef __x86_64__
    R"(
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa rsp, 8)"
#else
    R"(
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0)"
#endif
    R"(
  ret
  .cfi_endproc
  .size demiCallOnStack, . - demiCallOnStack
  .popsection)");

namespace demi {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it spares most hosts the lock
std::atomic<size_t> sideStackCount = 0;

// By their ends. A host may call while the process exits, so it is never destroyed.
std::map<const std::byte*, SideStack*>& sideStacks() {
  static auto* const kAll = new std::map<const std::byte*, SideStack*>;
  return *kAll;
}

}  // namespace

// The lowest page stays out of reach.
SideStack::SideStack(size_t size) : memory_(size + pageSize(), 0, VirtualMemory::Commit::Later) {
  if (!memory_.commit(memory_.begin() + pageSize(), size)) throw std::bad_alloc();
  const Lock lock(mutexOf(SharedTable::SideStacks));
  sideStacks().emplace(memory_.end(), this);
  ++sideStackCount;
}

SideStack::~SideStack() {
  const Lock lock(mutexOf(SharedTable::SideStacks));
  sideStacks().erase(memory_.end());
  --sideStackCount;
}

SideStack* SideStack::current() {
  if (isKnownToBeOnOwnStack() || sideStackCount == 0) return nullptr;
  const auto* here = static_cast<const std::byte*>(__builtin_frame_address(0));
  const Lock lock(mutexOf(SharedTable::SideStacks));
  const auto above = sideStacks().upper_bound(here);
  return above != sideStacks().end() && above->second->memory_.begin() <= here ? above->second : nullptr;
}

uintptr_t SideStack::bottom() const { return reinterpret_cast<uintptr_t>(memory_.begin()) + pageSize(); }

void SideStack::run(FunctionRef<void()> action) noexcept { runAt(memory_.end(), action); }

[[gnu::noinline]] void SideStack::runAt(std::byte* top, FunctionRef<void()> action) noexcept {
  // More than this function's frame and the switch take, and a multiple of the stack's alignment.
  constexpr size_t kFrameBytes = 1024;
  SideStack* from = current();
  const Departure departure{.from = from,
                            .firstFree = static_cast<std::byte*>(__builtin_frame_address(0)) - kFrameBytes,
                            .earlier = from != nullptr ? from->arrival_ : nullptr};
  const Departure* outer = std::exchange(arrival_, &departure);
  demiCallOnStack(&action, [](void* passed) { (*static_cast<FunctionRef<void()>*>(passed))(); }, top);
  arrival_ = outer;
}

bool SideStack::runOnEarlier(uint64_t ownerSerial, FunctionRef<void()> action) noexcept {
  const SideStack* here = current();
  if (here == nullptr) return false;
  if (here->ownerSerial == ownerSerial) {
    action();
    return true;
  }
  for (const Departure* each = here->arrival_; each != nullptr && each->from != nullptr;
       each = each->earlier) {
    if (each->from->ownerSerial != ownerSerial) continue;
    each->from->runAt(each->firstFree, action);
    return true;
  }
  return false;
}

}  // namespace demi
