#include "runtime/tiering/memory_shortage.h"

#include "runtime/support/exceptions.h"
#include "runtime/threads/java_thread.h"
#include "runtime/vm.h"

namespace demi {

void terminateForLackOfMemory(JavaThread& thread) noexcept {
  thread.vm.terminate(Vm::Ending::NoMemory);
  completes(thread, [&] { throwTermination(thread); });
}

}  // namespace demi
