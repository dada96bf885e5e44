#include "runtime/vm/vm_thread_host.h"

#include "core/model/method.h"
#include "runtime/cancellation/cancellation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {

void VmThreadHost::throwError(JavaThread& thread, ThreadError error) { throwThreadError(thread, error); }

void VmThreadHost::setPendingOutOfMemory(JavaThread& thread) noexcept { setPendingNativeOutOfMemory(thread); }

void VmThreadHost::meetCancellation(JavaThread& thread, CancellationPoint point) {
  demi::meetCancellation(thread, point);
}

bool VmThreadHost::mayCatch(JavaThread& thread, Method& method, const ExceptionHandler& handler) {
  return mayCatchCancellation(thread, method, handler);
}

void VmThreadHost::run(JavaThread& thread) { thread.vm.threadProtocol().run(thread); }

void VmThreadHost::depart(JavaThread& thread) { thread.vm.threadProtocol().depart(thread); }

bool VmThreadHost::isInForeignCode(JavaThread& thread) {
  bool isForeign = false;
  walkStack(thread, [&](const JavaFrame& frame) {
    isForeign = frame.method->access.isNative() && frame.method->body().foreignFunction.get() != nullptr;
    return false;
  });
  return isForeign;
}

}  // namespace demi
