#pragma once

#include <pthread.h>

#include <list>

#include "core/base/mutex.h"
#include "runtime/os/side_stack.h"

namespace demi {

class Vm;

// What a VM lends to calls that come from a coroutine's stack. Each stack has a JavaThread of its own, with
// its own frames and locks, so a callback may yield to another coroutine that calls the same VM.
class FiberStacks : Pinned {
 public:
  explicit FiberStacks(Vm& vm) : vm_(vm) {}

  // Throws std::bad_alloc and NoAddressSpace, before it has run `action`, which must not throw.
  void lendTo(FunctionRef<void()> action);
  // Whether a call that began on this OS thread has yet to return one.
  bool isLentToCaller();

 private:
  struct Loan {
    explicit Loan(size_t size) : stack(size) {}

    SideStack stack;
    pthread_t borrower{};
  };

  Vm& vm_;
  Mutex mutex_;
  std::list<Loan> idle_;  // the one that was used last comes first
  std::list<Loan> lent_;
};

// The same for work that begins or ends a VM, on a stack that lasts only as long.
void runWithAmpleStack(FunctionRef<void()> action);

}  // namespace demi
