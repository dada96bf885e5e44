#pragma once

#include <cstdint>
#include <memory>

#include "core/base/mutex.h"

// Which JavaThread an OS thread is in each VM. This belongs to the OS thread, and not to any one VM.
namespace demi {

class JavaThread;

// Ties a JavaThread to its OS thread. Whichever of that thread and the VM ends first undoes it.
struct Attachment : Pinned {
  Attachment(uint64_t serial, JavaThread& attached) : vmSerial(serial), thread(&attached) {}

  const uint64_t vmSerial;
  Mutex mutex;         // held by whichever is undoing it
  JavaThread* thread;  // null once the VM has done so
};

// A VM's *serial*: a number that no other VM of this process, or of its ancestors, has had.
uint64_t newVmSerial();
// Whether a VM came with a fork. Its threads and its code did not, so it can be neither used nor destroyed.
bool isInheritedVm(uint64_t serial);

// These three are about the calling OS thread, and a VM that is not inherited. If the caller is on a
// SideStack of that VM's they are about the stack instead, which needs no Attachment.
std::shared_ptr<Attachment> recordAttachment(uint64_t vmSerial, JavaThread& thread);
void forgetAttachment(uint64_t vmSerial);
JavaThread* attachedThread(uint64_t vmSerial);

// The attachment that was looked up last, and none after a fork. Every call from a host starts here, so it
// needs no constructor and, even in the shared library, no function to find it.
struct RecentAttachment {
  uint64_t vmSerial = 0;
  JavaThread* thread = nullptr;
};
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it belongs to the OS thread
[[gnu::tls_model("initial-exec")]] inline constinit thread_local RecentAttachment recentAttachment;

}  // namespace demi
