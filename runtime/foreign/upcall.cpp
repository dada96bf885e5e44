#include "runtime/foreign/upcall.h"

#include <unistd.h>

#include <array>
#include <optional>

#include "core/base/if_memory_allows.h"
#include "core/base/log.h"
#include "core/model/root_table.h"
#include "runtime/invoke/member_name.h"
#include "runtime/jdk/foreign.h"
#include "runtime/jni/environment.h"
#include "runtime/jni/process.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/os/floating_point.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

// C cannot take an exception, and a made-up result would let the program go on as if all were well. The JDK
// catches what the target throws, and exits with this status. So does the VM, for what gets past that.
constexpr int kStatusAfterFailedUpcall = 1;

void endVmAfterFailedUpcall(JavaThread& thread) {
  if (!thread.isTerminating()) {
    completes(thread, [&] {
      reportUncaught(thread);
      thread.vm.log().warning(LogTag::Exceptions, "An exception cannot leave an upcall, so the VM exits");
    });
    thread.pendingException = Ref::Null;
    completes(thread, [&] { thread.vm.halt(thread, kStatusAfterFailedUpcall); });
  }
  // The unwinding goes on at the next poll, once C has returned to Java.
  thread.pendingException = Ref::Null;
}

}  // namespace

// demiEnterFromC calls this.
// NOLINTNEXTLINE(misc-use-internal-linkage)
extern "C" [[gnu::used]] void demiRunUpcall(Trampoline& trampoline, uint64_t* words) noexcept {
  const CFrame frame(words);
  // Callers that come too late stay out of the count, or they could keep it from ever reaching zero.
  if (trampoline.upcall == nullptr) return frame.clearResults();
  ++trampoline.callers;
  if (Upcall* upcall = trampoline.upcall) {
    upcall->run(frame);
  } else {
    frame.clearResults();
  }
  --trampoline.callers;
}

Upcall::Upcall(JavaThread& thread, std::vector<CPlace> arguments, std::vector<CPlace> results)
    : vm_(thread.vm),
      javaVm_(JniVm::of(thread.vm)),
      arguments_(std::move(arguments)),
      results_(std::move(results)) {}

Upcall::~Upcall() {
  constexpr useconds_t kRecheckMicros = 200;
  if (trampoline_ == nullptr) return;
  const bool wasClosed = trampoline_->upcall.exchange(nullptr) == nullptr;
  while (trampoline_->callers != 0) usleep(kRecheckMicros);
  if (wasClosed) trampoline_->giveBack();
}

int64_t Upcall::open(const Handle& target) {
  target_ = vm_.globalRoots().add(target.ref());
  trampoline_ = Trampoline::take();
  if (trampoline_ == nullptr) {
    vm_.globalRoots().remove(target_);
    return 0;
  }
  trampoline_->upcall = this;
  return trampoline_->codeAddress();
}

void Upcall::close() { trampoline_->upcall = nullptr; }

bool Upcall::tryToRelease() {
  if (trampoline_->callers != 0) return false;
  dropTarget();
  return true;
}

void Upcall::dropTarget() {
  if (target_ != nullptr) vm_.globalRoots().remove(std::exchange(target_, nullptr));
}

JavaThread* Upcall::findOrAttachThread() const {
  if (isInheritedVm(vm_.threads().serial()) || vm_.isTerminating()) return nullptr;
  if (JavaThread* thread = vm_.threads().current()) return thread;
  // It stays attached until it ends.
  void* environment = nullptr;
  if (javaVm_.AttachCurrentThreadAsDaemon(&environment, nullptr) == JNI_OK) return vm_.threads().current();
  if (!vm_.isTerminating()) {
    ifMemoryAllows([&] {
      vm_.log().warning(LogTag::Exceptions,
                        "The thread of an upcall has too little stack or memory to join the VM, which ends");
    });
    vm_.terminate(Vm::Ending::NoMemory);
  }
  return nullptr;
}

void Upcall::run(CFrame frame) noexcept {
  const JavaArithmeticScope arithmetic;
  JavaThread* thread = findOrAttachThread();
  // Outside a critical region, only a signal can lead here on a running thread, which may be anywhere.
  if (thread == nullptr || (!thread->isBlocked() && thread->criticalRegions == 0))
    return frame.clearResults();
  std::optional<HostCallScope> running;
  if (thread->isBlocked()) running.emplace(*thread);
  const JniEnvironment::UpcallScope outsideRegions(*thread);
  const bool hasReturned = completes(*thread, [&] { callTarget(*thread, frame); });
  // If it was closed meanwhile, the last call lets go of the target. No other can begin.
  if (trampoline_->upcall == nullptr && trampoline_->callers == 1) dropTarget();
  if (hasReturned) return;
  endVmAfterFailedUpcall(*thread);
  frame.clearResults();
}

void Upcall::callTarget(JavaThread& thread, CFrame frame) const {
  alignas(jdk::kFloatingResultSize) std::array<std::byte, kMostResults * jdk::kFloatingResultSize>
      returnBuffer{};
  frame[CPlace::ReturnBuffer] = std::bit_cast<uint64_t>(returnBuffer.data());
  const Handle target(thread, *target_);
  Method& method =
      methodOfMemberName(getField(getField(target, jdk::kMethodHandleForm), jdk::kLambdaFormVmentry));
  const std::span slots(static_cast<Slot*>(__builtin_alloca(method.argumentSlots * sizeof(Slot))),
                        method.argumentSlots);
  slots[0] = Slot::of(target.ref());
  size_t next = 1;
  for (auto type = method.body().argumentTypes.begin(); const CPlace place : arguments_) {
    slots[next] = {frame[place]};
    next += slotsOf(*++type);
  }
  const Slot result = callWithSlots(thread, method, slots);

  if (results_.size() > 1) return frame.loadResults(results_, returnBuffer.data());
  // A function that returns a struct in memory must also, on x86-64, return the address that it was given.
  if (results_.empty()) frame[CPlace::FirstGeneral] = frame[placeOfScalar(0, false)];
  if (results_.size() == 1)
    frame[results_.front()] =
        isWide(method.resultType) ? result.bits : static_cast<uint64_t>(result.as<int32_t>());
}

}  // namespace demi
