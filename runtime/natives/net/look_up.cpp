#include "runtime/natives/net/look_up.h"

#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/net/network_state.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// Java code could otherwise abandon threads without end. Further look-ups wait their turn.
constexpr size_t kMostLookUpsAtOnce = 64;
// Java does not expect a look-up to heed an interrupt at all, so one that is quick still succeeds.
constexpr int64_t kInterruptGraceMillis = 250;

std::shared_ptr<Quota> lookUpQuota(NetworkState& state) {
  const Lock lock(state.mutex);
  if (!state.lookUps) state.lookUps = std::make_shared<Quota>(kMostLookUpsAtOnce);
  return state.lookUps;
}

}  // namespace

std::shared_ptr<const LookUp> LookUp::ofName(JavaThread& thread, std::string name, int family) {
  const auto lookUp = std::make_shared<LookUp>();
  lookUp->name_ = std::move(name);
  lookUp->family_ = family;
  return run(thread, lookUp);
}

std::shared_ptr<const LookUp> LookUp::ofAddress(JavaThread& thread, const SocketAddress& address) {
  const auto lookUp = std::make_shared<LookUp>();
  lookUp->address_ = address;
  return run(thread, lookUp);
}

LookUp::~LookUp() {
  if (addresses_ != nullptr) freeaddrinfo(addresses_);
  if (quota_) quota_->refund(1);
}

std::shared_ptr<const LookUp> LookUp::run(JavaThread& thread, const std::shared_ptr<LookUp>& lookUp) {
  const int64_t endOfGrace = deadlineAfterMillis(kInterruptGraceMillis);
  const auto givesUp = [&] { return thread.isInterrupted(false) && monotonicNanos() >= endOfGrace; };
  lookUp->failure_ = "The look-up was interrupted";

  const std::shared_ptr<Quota> quota = lookUpQuota(thread.vm.networkState());
  for (; !quota->tryCharge(1); sleepBeforeRetry(thread)) {
    if (givesUp()) return lookUp;
  }
  lookUp->quota_ = quota;
  lookUp->waiter_ = &thread.event;
  lookUp->self_ = lookUp;
  if (!lookUp->thread_.start<&LookUp::ask>(*lookUp, {.name = "Demi look-up"})) {
    lookUp->self_.reset();
    throwNew(thread, errors::kOutOfMemory, "Unable to create a native thread to look up a name");
  }

  const auto isCancelled = [&] {
    return !completes(thread, [&] { thread.meetCancellation(CancellationPoint::Wait); });
  };
  while (!lookUp->isAnswered() && !givesUp() && !thread.isTerminating() && !isCancelled()) {
    const int64_t deadline = thread.isInterrupted(false) ? endOfGrace : kNoDeadline;
    const BlockingScope blocking(thread);
    thread.event.park(deadline);
  }
  {
    const BlockingScope blocking(thread);
    lookUp->stopWaiting();
  }
  thread.poll();
  if (thread.pendingException != Ref::Null) throw PendingException{};
  return lookUp;
}

void LookUp::ask() {
  const std::shared_ptr<LookUp> self = std::move(self_);
  {
    const StandardNumbersGuard guard;
    const addrinfo wanted{.ai_family = family_, .ai_socktype = SOCK_STREAM};
    status_ = address_.family() == AF_UNSPEC ? getaddrinfo(name_.c_str(), nullptr, &wanted, &addresses_)
                                             : getnameinfo(address_.raw(), address_.size(), hostName_.data(),
                                                           hostName_.size(), nullptr, 0, NI_NAMEREQD);
  }
  const Lock lock(mutex_);
  if (Parker* waiter = std::exchange(waiter_, nullptr)) waiter->unpark();
}

bool LookUp::isAnswered() {
  const Lock lock(mutex_);
  return waiter_ == nullptr;
}

void LookUp::stopWaiting() {
  const bool isAbandoned = [&] {
    const Lock lock(mutex_);
    return std::exchange(waiter_, nullptr) != nullptr;
  }();
  if (isAbandoned) {
    thread_.detach();
  } else {
    thread_.join();
    failure_ = status_ == 0 ? nullptr : gai_strerror(status_);
  }
}

}  // namespace demi
