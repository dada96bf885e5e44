#include "runtime/tiering/memory_shortage.h"

#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {

void terminateForLackOfMemory(JavaThread& thread) noexcept {
  thread.vm.terminate(Vm::Ending::NoMemory);
  completes(thread, [&] { throwTermination(thread); });
}

}  // namespace demi
