#include <sched.h>

#include <algorithm>

#include "core/model/class.h"
#include "runtime/natives/native.h"
#include "runtime/support/stack_walk.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/vm.h"

namespace demi {
namespace {

bool isAccessingScopedMemory(JavaThread& thread) {
  // Such an access calls nothing deep.
  int framesLeft = 10;
  bool isAccessing = false;
  walkStack(thread, [&](const JavaFrame& frame) {
    isAccessing = frame.method->hasJdkAnnotation("Ljdk/internal/misc/ScopedMemoryAccess$Scoped;");
    return !isAccessing && --framesLeft > 0;
  });
  return isAccessing;
}

// The scope is marked as closing, so any access that starts now fails. Its memory may be freed once each
// thread has been seen outside an access.
bool closeScope(JavaThread& thread) {
  ThreadRegistry& threads = thread.vm.threads();
  std::vector<JavaThread*> suspects;
  for (bool isFirstRound = true; isFirstRound || !suspects.empty(); isFirstRound = false) {
    if (!isFirstRound) {
      const BlockingScope blocking(thread);
      sched_yield();
    }
    thread.poll();
    threads.stopTheWorld(&thread, "CloseScope", [&] {
      const std::vector<JavaThread*> previous = std::exchange(suspects, {});
      for (JavaThread* other : threads.all()) {
        const bool isSuspect = isFirstRound || std::ranges::count(previous, other) != 0;
        if (isSuspect && other != &thread && isAccessingScopedMemory(*other)) suspects.push_back(other);
      }
    });
  }
  return true;
}

constexpr auto kScopedMemoryMethods = std::to_array<NativeMethod>({
    {"registerNatives", "()V", doNothing},
    {"closeScope0",
     "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/"
     "ScopedMemoryAccess$Scope$ScopedAccessError;)Z",
     kNative<closeScope>},
});

}  // namespace

extern constinit const NativeClass kScopedMemoryNatives{"jdk/internal/misc/ScopedMemoryAccess",
                                                        kScopedMemoryMethods};

}  // namespace demi
