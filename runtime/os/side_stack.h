#pragma once

#include "core/base/function_ref.h"
#include "core/base/os_memory.h"

namespace demi {

// A native stack that is no OS thread's own. A host's coroutine has too little for Java, so its calls run on
// one of these.
class SideStack : Pinned {
 public:
  // Throws NoAddressSpace.
  explicit SideStack(size_t size);
  ~SideStack();

  // The one that the caller is on, or nullptr.
  static SideStack* current();

  uintptr_t bottom() const;
  // `action` must not throw. It may switch to other stacks and back.
  void run(FunctionRef<void()> action) noexcept;
  // If the caller is on one of that owner's, or has come from one by run(), runs `action` there and returns
  // true.
  static bool runOnEarlier(uint64_t ownerSerial, FunctionRef<void()> action) noexcept;

  // For its owner: whose it is, and what runs on it.
  uint64_t ownerSerial = 0;
  void* tenant = nullptr;

 private:
  // One change of stacks.
  struct Departure {
    SideStack* from;  // nullptr for any other kind of stack
    std::byte* firstFree;
    const Departure* earlier;
  };

  void runAt(std::byte* top, FunctionRef<void()> action) noexcept;

  VirtualMemory memory_;
  const Departure* arrival_ = nullptr;
};

}  // namespace demi
