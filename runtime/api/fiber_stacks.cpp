#include "runtime/api/fiber_stacks.h"

#include <unistd.h>

#include <algorithm>
#include <exception>

#include "runtime/os/floating_point.h"
#include "runtime/os/native_stack.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

constexpr size_t kMostIdleStacks = 32;
// Beyond what Java may use: for the VM's own work, and for the host's callbacks.
constexpr size_t kSpareStackBytes = 256 * kKB;

}  // namespace

void FiberStacks::lendTo(FunctionRef<void()> action) {
  Lock lock(mutex_);
  if (idle_.empty())
    idle_.emplace_front(JavaThread::usualStackSize(vm_.flags()) + kSpareStackBytes).stack.ownerSerial =
        vm_.threads().serial();
  const auto loan = idle_.begin();
  lent_.splice(lent_.begin(), idle_, loan);
  const bool hasMoved = pthread_equal(std::exchange(loan->borrower, pthread_self()), pthread_self()) == 0;
  mutex_.unlock();

  const auto tenant = [&] { return static_cast<JavaThread*>(loan->stack.tenant); };
  if (hasMoved && tenant() != nullptr) tenant()->osThreadId.set(gettid());
  loan->stack.run(action);

  mutex_.lock();
  if (idle_.size() < kMostIdleStacks) return idle_.splice(idle_.begin(), lent_, loan);
  mutex_.unlock();
  loan->stack.run([&] {
    const JavaArithmeticScope arithmetic;
    if (tenant() != nullptr) vm_.threadHost().depart(*tenant());
  });
  mutex_.lock();
  lent_.erase(loan);
}

bool FiberStacks::isLentToCaller() {
  const Lock lock(mutex_);
  return std::ranges::any_of(
      lent_, [](const Loan& loan) { return pthread_equal(loan.borrower, pthread_self()) != 0; });
}

void runWithAmpleStack(FunctionRef<void()> action) {
  constexpr size_t kAmpleBytes = 4 * kMB;
  if (isOnOwnStack()) return action();
  std::exception_ptr failure;
  SideStack(kAmpleBytes).run([&] {
    try {
      action();
    } catch (...) {
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace demi
