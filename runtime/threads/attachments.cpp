#include "runtime/threads/attachments.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>
#include <vector>

#include "runtime/os/floating_point.h"
#include "runtime/os/native_stack.h"
#include "runtime/os/side_stack.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// A thread's attachments must outlast the host's own clean-up, which may still call the VM. So they are no
// thread_local object, which C++ would destroy before the destructors of pthread keys, or at exit before the
// atexit handlers. They hang on a key of their own, and only while there are any.
struct Attachments {
  std::vector<std::shared_ptr<Attachment>> all;
};

// The C library calls the keys' destructors in up to four rounds, for as long as any sets its key again. Ours
// waits for the host's. A thread that first attaches in one of those may have missed a round, so it is not
// four.
constexpr uint8_t kRoundsBeforeDetaching = 3;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): this file is where such state lives
std::atomic<uint64_t> lastVmSerial = 0;
std::atomic<uint64_t> lastInheritedSerial = 0;
constinit thread_local Attachments* attachments = nullptr;
constinit thread_local uint8_t endingRounds = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

// On a stack that a VM lends to fibers, the JavaThread belongs to that stack.
SideStack* lentStackOf(uint64_t vmSerial) {
  SideStack* side = SideStack::current();
  return side != nullptr && side->ownerSerial == vmSerial ? side : nullptr;
}

pthread_key_t threadEndKey();

void onThreadEnd(void* value) {
  if (++endingRounds < kRoundsBeforeDetaching && pthread_setspecific(threadEndKey(), value) == 0) return;
  const JavaArithmeticScope arithmetic;
  while (attachments != nullptr) {
    const std::shared_ptr<Attachment> attachment = attachments->all.back();
    const Lock lock(attachment->mutex);
    if (attachment->thread != nullptr && !isInheritedVm(attachment->vmSerial)) {
      attachment->thread->vm.threadHost().depart(*attachment->thread);
    }
    forgetAttachment(attachment->vmSerial);
  }
}

pthread_key_t threadEndKey() {
  static const pthread_key_t kKey = [] {
    pthread_key_t key{};
    if (pthread_key_create(&key, onThreadEnd) != 0) throw std::bad_alloc();
    return key;
  }();
  return kKey;
}

}  // namespace

uint64_t newVmSerial() {
  const uint64_t serial = ++lastVmSerial;
  const auto inChild = [] {
    lastInheritedSerial = lastVmSerial.load();
    recentAttachment = {};
  };
  if (serial == 1) pthread_atfork(nullptr, nullptr, inChild);
  return serial;
}

bool isInheritedVm(uint64_t serial) { return serial <= lastInheritedSerial.load(std::memory_order_relaxed); }

std::shared_ptr<Attachment> recordAttachment(uint64_t vmSerial, JavaThread& thread) {
  if (SideStack* side = lentStackOf(vmSerial)) {
    side->tenant = &thread;
    thread.isOfFibers = true;
    return nullptr;
  }
  auto attachment = std::make_shared<Attachment>(vmSerial, thread);
  if (attachments == nullptr) {
    auto first = std::make_unique<Attachments>(std::vector{attachment});
    if (pthread_setspecific(threadEndKey(), first.get()) != 0) throw std::bad_alloc();
    attachments = first.release();
  } else {
    attachments->all.push_back(attachment);
    // Only this thread still holds those whose VM is gone.
    std::erase_if(attachments->all, [](const auto& other) { return other.use_count() == 1; });
  }
  return attachment;
}

void forgetAttachment(uint64_t vmSerial) {
  if (SideStack* side = lentStackOf(vmSerial)) {
    side->tenant = nullptr;
    return;
  }
  recentAttachment = {};
  if (attachments == nullptr) return;
  std::erase_if(attachments->all, [=](const auto& attachment) { return attachment->vmSerial == vmSerial; });
  if (!attachments->all.empty()) return;
  pthread_setspecific(threadEndKey(), nullptr);
  delete std::exchange(attachments, nullptr);
}

JavaThread* attachedThread(uint64_t vmSerial) {
  if (!isKnownToBeOnOwnStack()) [[unlikely]] {
    if (const SideStack* side = lentStackOf(vmSerial)) return static_cast<JavaThread*>(side->tenant);
  }
  if (recentAttachment.vmSerial == vmSerial) [[likely]]
    return recentAttachment.thread;
  if (attachments == nullptr) return nullptr;
  const auto found = std::ranges::find(attachments->all, vmSerial,
                                       [](const auto& attachment) { return attachment->vmSerial; });
  if (found == attachments->all.end()) return nullptr;
  recentAttachment = {.vmSerial = vmSerial, .thread = (*found)->thread};
  return recentAttachment.thread;
}

}  // namespace demi
