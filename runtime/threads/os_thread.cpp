#include "runtime/threads/os_thread.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "runtime/threads/thread_registry.h"
#include "runtime/vm.h"

namespace demi {
namespace {

class Attachments : Pinned {
 public:
  ~Attachments() {
    while (!all.empty()) {
      const std::shared_ptr<Attachment> attachment = all.back();
      const Lock lock(attachment->mutex);
      if (attachment->thread != nullptr && !isInheritedVm(attachment->vmSerial)) {
        attachment->thread->vm.threads().abandonIdle(*attachment->thread);
      }
      forgetAttachment(attachment->vmSerial);
    }
  }

  std::vector<std::shared_ptr<Attachment>> all;
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): this file is where such state lives
std::atomic<uint64_t> lastVmSerial = 0;
std::atomic<uint64_t> lastInheritedSerial = 0;
thread_local Attachments attachments;
thread_local uintptr_t knownStackBottom = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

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
  // Only this thread still holds those whose VM is gone.
  std::erase_if(attachments.all, [](const auto& attachment) { return attachment.use_count() == 1; });
  return attachments.all.emplace_back(std::make_shared<Attachment>(vmSerial, thread));
}

void forgetAttachment(uint64_t vmSerial) {
  recentAttachment = {};
  std::erase_if(attachments.all, [=](const auto& attachment) { return attachment->vmSerial == vmSerial; });
}

JavaThread* attachedThread(uint64_t vmSerial) {
  if (recentAttachment.vmSerial == vmSerial) [[likely]]
    return recentAttachment.thread;
  const auto found = std::ranges::find(attachments.all, vmSerial,
                                       [](const auto& attachment) { return attachment->vmSerial; });
  if (found == attachments.all.end()) return nullptr;
  recentAttachment = {.vmSerial = vmSerial, .thread = (*found)->thread};
  return recentAttachment.thread;
}

uintptr_t stackBottom() {
  pthread_attr_t attributes;
  // For the first thread this reads /proc, so it is done once.
  if (knownStackBottom == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* lowest = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    knownStackBottom = reinterpret_cast<uintptr_t>(lowest);
  }
  return knownStackBottom;
}

}  // namespace demi
