#include "runtime/threads/safepoints.h"

#include <unistd.h>

#include <algorithm>
#include <exception>

#include "core/base/log.h"
#include "core/base/membarrier.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/mapping_faults.h"

namespace demi {
namespace {

using Fault = SafepointState::Fault;
using Hold = SafepointState::Hold;

// Nobody announces what the waits for faults and for C code depend on, so they look again this often.
constexpr int64_t kRecheckNanos = 100'000;
// C code may never return, so it is waited for only so long.
constexpr int64_t kForeignCodeMillis = 300;
// A thread with a mapping fault waits only so long for the others to stop, since one that is in a critical
// region of JNI may never do so.
constexpr int64_t kStopForFaultMillis = 2000;

// The second step of the handshake, for whoever has armed the thread's poll.
bool isSeenBlocked(const JavaThread* thread) {
  return __atomic_load_n(&thread->safepoint.isBlocked, __ATOMIC_SEQ_CST);
}

bool mayBorrow(const JavaThread* thread) { return isSeenBlocked(thread) && !thread->safepoint.isBorrowed; }

bool isHeld(const JavaThread& thread) {
  return thread.safepoint.hold == Hold::Wanted || thread.safepoint.hold == Hold::Reached;
}

int osThreadOf(const JavaThread* current) {
  return current != nullptr && !current->isOfFibers ? current->osThreadId.get() : gettid();
}

}  // namespace

// It lives on the requester's stack.
struct Safepoints::Request {
  RequestAction action;
  std::vector<JavaThread*> waiting;  // the targets for which the action has not begun
  size_t begun = 0;
  size_t ended = 0;
  NoSafepointMutex turn;  // held during the action
  std::exception_ptr failure;

  bool isDone() const { return waiting.empty() && ended == begun; }
};

// The threads.

void Safepoints::add(JavaThread& thread) {
  threads_.push_back(&thread);
  thread.safepoint.id = ThreadId{++lastId_};
  resetPollWord(thread);
}

void Safepoints::enrollCaller(JavaThread& thread) {
  notePossibleWait();
  Lock lock(mutex_);
  waitBlocked(&thread, lock, [] { return true; });
  add(thread);
}

void Safepoints::enrollOther(JavaThread& thread) {
  const Lock lock(mutex_);
  add(thread);
}

void Safepoints::withdraw(JavaThread& thread) {
  Lock lock(mutex_);
  while (thread.safepoint.isBorrowed) changed_.wait(lock);
  for (Request* request : requests_) std::erase(request->waiting, &thread);
  std::erase(threads_, &thread);
  announceBlocked(thread);
}

std::vector<ThreadId> Safepoints::threadIds() {
  const Lock lock(mutex_);
  std::vector<ThreadId> ids(threads_.size());
  std::ranges::transform(threads_, ids.begin(), &JavaThread::id);
  return ids;
}

JavaThread* Safepoints::find(ThreadId id) const {
  const auto found = std::ranges::lower_bound(threads_, id, {}, &JavaThread::id);
  return found != threads_.end() && (*found)->id() == id ? *found : nullptr;
}

// The handshake.

void Safepoints::resetPollWord(JavaThread& thread) const {
  const bool isArmed = pauser_ != 0 || thread.safepoint.requests != 0 || stoppingFaults_ != 0 ||
                       thread.hasDemands() || isHeld(thread) || vm_.isTerminating() ||
                       thread.safepoint.alert.get() == Alert::Due;
  const uintptr_t limit = thread.stack.nativeLimit | (thread.isAlerted() ? Thread::kArmedInInterpreter : 0);
  thread.pollWord.setInOrder(isArmed ? Thread::kPollArmed : limit);
}

void Safepoints::resetPollWords() const {
  for (JavaThread* thread : threads_) resetPollWord(*thread);
}

// Afterwards, each of those threads either sees its poll armed, or is seen to be running.
void Safepoints::armPolls(std::span<JavaThread* const> threads, const JavaThread* current) const {
  bool isFenceMissing = false;
  for (JavaThread* thread : threads) {
    resetPollWord(*thread);
    isFenceMissing |= thread != current && !thread->safepoint.needsFence;
  }
  if (isFenceMissing) runMembarrier(Membarrier::Data);
}

void Safepoints::takeOverFence(JavaThread& thread) {
  if (!enableMembarrier(Membarrier::Data)) return;
  const Lock lock(mutex_);
  thread.safepoint.needsFence = false;
}

void Safepoints::setNativeLimit(JavaThread& thread, uintptr_t limit) {
  const Lock lock(mutex_);
  thread.stack.nativeLimit = limit;
  resetPollWord(thread);
}

void Safepoints::disarmIfIdle(JavaThread& thread) {
  const Lock lock(mutex_);
  resetPollWord(thread);
}

void Safepoints::setAlert(JavaThread& thread, Alert alert) {
  const Lock lock(mutex_);
  thread.safepoint.alert.set(alert);
  resetPollWord(thread);
}

void Safepoints::alertAndWake(JavaThread& thread) {
  setAlert(thread, Alert::Due);
  thread.event.unpark();
  thread.permit.unpark();
  thread.wakeFromIo();
}

void Safepoints::noteBlocked(JavaThread& thread) {
  const Lock lock(mutex_);
  announceBlocked(thread);
}

// Lets those go on who wait for the thread to stop running.
void Safepoints::announceBlocked(JavaThread& thread) {
  endMappingFault(thread);
  blocked_.notifyOne();
  if (thread.safepoint.requests != 0) changed_.notifyAll();
}

void Safepoints::block(JavaThread* thread) {
  if (thread == nullptr) return;
  __atomic_store_n(&thread->safepoint.isBlocked, true, __ATOMIC_SEQ_CST);
  announceBlocked(*thread);
}

// Waits, as a blocked thread, until `isOver` and nothing else keeps the thread from running.
void Safepoints::waitBlocked(JavaThread* thread, Lock& lock, FunctionRef<bool()> isOver) {
  const auto mayGoOn = [&] { return pauser_ == 0 && stoppingFaults_ == 0 && isOver(); };
  do {
    block(thread);
    while (!mayGoOn()) changed_.wait(lock);
    if (thread == nullptr) return;
    // It counts as running while it waits for a borrower, so that a stream of requests cannot starve it.
    __atomic_store_n(&thread->safepoint.isBlocked, false, __ATOMIC_SEQ_CST);
    while (thread->safepoint.isBorrowed) changed_.wait(lock);
  } while (!mayGoOn());
}

// Waits out the present pause, but not the next, and then answers the requests to the thread.
void Safepoints::resume(JavaThread* thread, Lock& lock) {
  ++aheadOfNextPause_;
  waitBlocked(thread, lock, [] { return true; });
  admitNextPause();
  if (thread != nullptr) answerOwnRequests(*thread);
}

void Safepoints::answerPoll(JavaThread& thread) {
  Lock lock(mutex_);
  if (isPausedBy(&thread)) return;
  resume(&thread, lock);
  if (!isHeld(thread)) return;
  thread.safepoint.hold = Hold::Reached;
  waitBlocked(&thread, lock, [this] { return vm_.isTerminating(); });
}

// Pauses.

bool Safepoints::isPausedBy(const JavaThread* current) const {
  return pauser_ != 0 && pauser_ == osThreadOf(current);
}

void Safepoints::admitNextPause() {
  if (--aheadOfNextPause_ == 0) changed_.notifyAll();
}

bool Safepoints::beginPause(JavaThread* current) {
  Lock lock(mutex_);
  if (isPausedBy(current)) return false;
  waitBlocked(current, lock, [this] { return aheadOfNextPause_ == 0; });
  pauser_ = osThreadOf(current);
  armPolls(threads_, current);
  const auto isStopped = [current](JavaThread* thread) { return thread == current || isSeenBlocked(thread); };
  while (!std::ranges::all_of(threads_, isStopped)) blocked_.wait(lock);
  return true;
}

void Safepoints::endPause() {
  const Lock lock(mutex_);
  pauser_ = 0;
  resetPollWords();
  changed_.notifyAll();
}

void Safepoints::stopTheWorld(JavaThread* current, std::string_view reason, FunctionRef<void()> action) {
  if (current != nullptr) notePossibleSafepoint();
  notePossibleWait();
  const int64_t wanted = monotonicNanos();
  if (!beginPause(current)) {
    action();
    notePossibleWait();
    return;
  }
  const int64_t reached = monotonicNanos();
  try {
    action();
  } catch (...) {
    endPause();
    throw;
  }
  const int64_t done = monotonicNanos();
  ++pauseTotals_.count;
  pauseTotals_.nanos += done - wanted;
  pauseTotals_.reachingNanos += reached - wanted;
  endPause();
  notePossibleWait();
  vm_.log().info(LogTag::Safepoint,
                 "Safepoint \"{}\", Reaching safepoint: {} ns, At safepoint: {} ns, Total: {} ns", reason,
                 reached - wanted, done - reached, done - wanted);
}

std::span<JavaThread* const> Safepoints::pausedThreads() const {
  DEMI_ASSERT(pauser_ != 0);
  return threads_;
}

void Safepoints::withoutPauses(FunctionRef<void()> action) {
  notePossibleWait();
  const auto leave = [this] {
    const Lock lock(mutex_);
    admitNextPause();
  };
  {
    Lock lock(mutex_);
    ++aheadOfNextPause_;
    while (pauser_ != 0) changed_.wait(lock);
  }
  try {
    const NoSafepointScope noSafepoint;
    action();
  } catch (...) {
    leave();
    throw;
  }
  leave();
  notePossibleWait();
}

// Requests.

size_t Safepoints::request(JavaThread* current, std::span<const ThreadId> targets, RequestAction action) {
  if (current != nullptr) notePossibleSafepoint();
  notePossibleWait();
  Request request{.action = action};
  request.waiting.reserve(targets.size());
  {
    Lock lock(mutex_);
    post(request, targets, current);
    if (isPausedBy(current)) {
      while (!request.isDone()) answer(request, 0);
    } else {
      awaitAnswers(request, current, lock);
    }
    std::erase(requests_, &request);
  }
  notePossibleWait();
  if (request.failure) std::rethrow_exception(request.failure);
  return request.ended;
}

void Safepoints::post(Request& request, std::span<const ThreadId> targets, const JavaThread* current) {
  requests_.push_back(&request);
  for (const ThreadId id : targets) {
    JavaThread* target = find(id);
    if (target == nullptr) continue;
    request.waiting.push_back(target);
    ++target->safepoint.requests;
  }
  armPolls(request.waiting, current);
}

// The requester waits as a blocked thread, so it holds up no pause, and two that ask each other both get on.
void Safepoints::awaitAnswers(Request& request, JavaThread* current, Lock& lock) {
  while (!request.isDone()) {
    block(current);
    while (!request.isDone() && std::ranges::none_of(request.waiting, mayBorrow)) changed_.wait(lock);
    resume(current, lock);
    const auto found = std::ranges::find_if(request.waiting, mayBorrow);
    if (found == request.waiting.end()) continue;
    JavaThread& target = **found;
    // A pause waits for a running thread anyway. Any other caller has to keep pauses off.
    if (current == nullptr) ++aheadOfNextPause_;
    target.safepoint.isBorrowed = true;
    answer(request, static_cast<size_t>(found - request.waiting.begin()));
    target.safepoint.isBorrowed = false;
    if (current == nullptr) admitNextPause();
  }
}

// It leaves those that come meanwhile for its next poll, so that it gets on with its own work too.
void Safepoints::answerOwnRequests(JavaThread& thread) {
  const auto isForThread = [&](const Request* request) {
    return std::ranges::find(request->waiting, &thread) != request->waiting.end();
  };
  // Nobody else answers for a running thread, so each that is counted is still waiting.
  for (uint32_t left = thread.safepoint.requests; left != 0; --left) {
    Request& oldest = **std::ranges::find_if(requests_, isForThread);
    answer(oldest, static_cast<size_t>(std::ranges::find(oldest.waiting, &thread) - oldest.waiting.begin()));
  }
}

// For the target at that place in Request::waiting. The mutex is released during the action.
void Safepoints::answer(Request& request, size_t place) {
  JavaThread& target = *std::exchange(request.waiting[place], request.waiting.back());
  request.waiting.pop_back();
  ++request.begun;
  mutex_.unlock();
  {
    const NoSafepointLock turn(request.turn);
    try {
      if (!request.failure) request.action(target);
    } catch (...) {
      request.failure = std::current_exception();
    }
  }
  mutex_.lock();
  ++request.ended;
  --target.safepoint.requests;
  resetPollWord(target);
  changed_.notifyAll();
}

// Mapping faults.

void Safepoints::beginMappingFault(JavaThread& thread) {
  Lock lock(mutex_);
  thread.safepoint.owesMappingError.set(true);
  if (thread.safepoint.fault != Fault::None) return;
  // A blocked thread is in C code, which may be waiting for the very threads that it would stop.
  const bool stopsOthers = !thread.isBlocked();
  thread.safepoint.fault = stopsOthers ? Fault::StopsOthers : Fault::Alone;
  if (stopsOthers) ++stoppingFaults_;
  armPolls(threads_, &thread);
  const auto isHarmless = [&](const JavaThread* other) {
    return other->safepoint.fault != Fault::None || isPausedBy(other) || isSeenBlocked(other);
  };
  const int64_t deadline = deadlineAfterMillis(kStopForFaultMillis);
  while (stopsOthers && !std::ranges::all_of(threads_, isHarmless) && monotonicNanos() < deadline)
    changed_.wait(lock, deadlineAfter(kRecheckNanos));
}

void Safepoints::endMappingFault(JavaThread& thread) {
  const Fault fault = std::exchange(thread.safepoint.fault, Fault::None);
  if (fault == Fault::None) return;
  restoreMappedFiles(vmSerial_);
  if (fault == Fault::Alone || --stoppingFaults_ != 0) return;
  resetPollWords();
  changed_.notifyAll();
}

void Safepoints::settleMappingFault(JavaThread& thread) {
  const Lock lock(mutex_);
  endMappingFault(thread);
  thread.safepoint.owesMappingError.set(false);
  resetPollWord(thread);
}

// The VM's end.

// The thread's poll is armed, so once it is blocked, only a pause or a borrower can change its stack. Neither
// begins while the caller has the mutex.
bool Safepoints::mayBeInForeignCode(JavaThread& thread) const {
  return pauser_ != 0 || !mayBorrow(&thread) || vm_.threadHost().isInForeignCode(thread);
}

void Safepoints::holdForExit() {
  const int caller = gettid();
  Lock lock(mutex_);
  for (JavaThread* thread : threads_) {
    if (thread->osThreadId.get() != caller && thread->safepoint.hold != Hold::Exempt)
      thread->safepoint.hold = Hold::Wanted;
  }
  armPolls(threads_, nullptr);
  const auto isAwaited = [&](JavaThread* thread) {
    return thread->safepoint.hold == Hold::Wanted && mayBeInForeignCode(*thread);
  };
  const int64_t deadline = deadlineAfterMillis(kForeignCodeMillis);
  while (std::ranges::any_of(threads_, isAwaited) && monotonicNanos() < deadline)
    changed_.wait(lock, deadlineAfter(kRecheckNanos));
}

void Safepoints::exemptFromHold(JavaThread& thread) {
  const Lock lock(mutex_);
  if (!isHeld(thread)) thread.safepoint.hold = Hold::Exempt;
}

void Safepoints::armForTermination() {
  const Lock lock(mutex_);
  resetPollWords();
  changed_.notifyAll();
}

bool Safepoints::awaitLastUser() {
  const int64_t deadline = deadlineAfterMillis(kForeignCodeMillis);
  const auto isStuck = [&](JavaThread* thread) { return thread->isInUse() && mayBeInForeignCode(*thread); };
  Lock lock(mutex_);
  armPolls(threads_, nullptr);
  while (std::ranges::any_of(threads_, &JavaThread::isInUse)) {
    if (monotonicNanos() > deadline && std::ranges::any_of(threads_, isStuck)) return false;
    changed_.wait(lock, deadlineAfter(kRecheckNanos));
  }
  return true;
}

}  // namespace demi
