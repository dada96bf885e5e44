#include "runtime/vm/vm_native_binder.h"

#include "core/base/log.h"
#include "core/model/method.h"
#include "runtime/jni/native_methods.h"
#include "runtime/natives/internal/restricted_methods.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/vm/native_tables.h"

namespace demi {
namespace {

// A thread from a snapshot runs as soon as its VM has been made, which is before the host can bind anything.
bool awaitHostsBinding(JavaThread& thread, const MethodBody& body) {
  constexpr int64_t kPatienceNanos = 5 * kNanosPerSecond;
  if (!body.wasBoundByHost || thread.vm.threads().isOfHost(thread)) return false;
  for (; body.foreignFunction.get() == nullptr; thread.poll()) {
    if (thread.vm.log().uptimeNanos() >= kPatienceNanos) return false;
    const BlockingScope blocking(thread);
    thread.event.park(deadlineAfterMillis(1));
  }
  return true;
}

}  // namespace

bool VmNativeBinder::bind(JavaThread& thread, Method& method) {
  const NativeFunction own = kNativeTables.find(method, version_);
  if (own == nullptr) return bindFromJniLibraries(thread, method) || awaitHostsBinding(thread, method.body());
  method.body().nativeFunction.set(reinterpret_cast<const void*>(own));
  return true;
}

void VmNativeBinder::replaceMethodsOf(Class& type) {
  kNativeTables.replaceMethodsOf(type, version_);
  guardRestrictedMethods(type, grants_);
}

}  // namespace demi
