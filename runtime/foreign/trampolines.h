#pragma once

#include <atomic>
#include <cstdint>

namespace demi {

class Upcall;

// C knows an upcall only as a function pointer, so each needs an address of its own. A *trampoline* is a few
// instructions at such an address, which pass this record to demiEnterFromC. They find it at a fixed
// distance, so all trampolines are alike: a page of them is written once, and only then made executable.
//
// They belong to the process and are never unmapped, since C may keep a pointer for longer than the VM lives.
struct alignas(32) Trampoline {
  // nullptr if the system has no memory for one.
  static Trampoline* take();
  // For reuse, by any VM. It has no upcall and no callers.
  void giveBack();

  int64_t codeAddress() const;

  void (*entry)() = nullptr;
  // Whoever clears this sees afterwards, in `callers`, each thread that may still use the upcall.
  std::atomic<Upcall*> upcall = nullptr;
  std::atomic<uint32_t> callers = 0;
  Trampoline* nextFree = nullptr;
};

}  // namespace demi
