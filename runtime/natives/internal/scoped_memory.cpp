#include <sched.h>

#include <algorithm>

#include "core/model/class.h"
#include "runtime/natives/native.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {
namespace {

// Such a method tests that its scopes are alive, touches their memory, and keeps them in its locals
// throughout.
bool isScopedAccess(const Method& method) {
  return jdk::kScopedMemoryAccess.matches(*method.holder) &&
         method.hasJdkAnnotation(jdk::kScoped.descriptor());
}

// Looks for an access to one scope on the stack of a thread that stands still. A number may be mistaken for
// the scope, which only means another look later.
class AccessSearch {
 public:
  AccessSearch(JavaThread& thread, BareRef scope) : thread_(thread), scope_(scope) {}

  bool run() {
    walkSegments(
        thread_.stack, [this](const InterpreterFrame& frame) { return passes(frame); },
        [this](const CompiledExit& exit) { return passes(exit); });
    return isFound_;
  }

 private:
  // Each of these returns whether the search goes on. An access calls only the JDK's own code.
  bool passes(const Method& method, FunctionRef<bool()> holdsScope) {
    isFound_ = isScopedAccess(method) && holdsScope();
    return !isFound_ && method.holder->isPrivileged;
  }

  bool passes(const InterpreterFrame& frame) {
    return passes(*frame.method, [&] {
      return std::ranges::any_of(std::span(frame.locals, frame.method->argumentSlots),
                                 [&](Slot slot) { return slot.as<BareRef>() == scope_; });
    });
  }

  bool passes(const CompiledExit& exit) {
    for (CompiledFrame frame(thread_, exit); frame; frame.moveToCaller()) {
      size_t inlinedDepth = 0;
      const auto holdsScope = [&] {
        const std::vector values = frame.code().debugInfo().values(frame.site());
        return std::ranges::any_of(values[values.size() - inlinedDepth].locals, [&](Location local) {
          return frame.valueAt(local).as<BareRef>() == scope_;
        });
      };
      const auto passesScope = [&](const JavaFrame& inlined) {
        ++inlinedDepth;
        return passes(*inlined.method, holdsScope);
      };
      if (!frame.walkScopes(passesScope)) return false;
    }
    return true;
  }

  JavaThread& thread_;
  BareRef scope_;
  bool isFound_ = false;
};

// Compiled code may test a scope once for many accesses, even a whole loop's, but tests it again after any
// call. So only a thread's newest frame can be relying on an earlier test, and deoptimizing it ends that.
void forgetEarlierTests(JavaThread& thread) {
  if (thread.stack.topActivation == nullptr || thread.stack.exit.registers == nullptr) return;
  CompiledFrame frame(thread, thread.stack.exit);
  const auto testsScopes = [](Metadata used) { return jdk::kScopedMemoryAccess.matches(used.type()); };
  if (frame && std::ranges::any_of(frame.code().metadata(), testsScopes)) frame.redirect();
}

// The scope is marked as closing, so any access that starts now fails. Its memory may be freed once each
// thread has been seen outside an access to it. HotSpot does not wait for that: up to 21 it fails, and in 25
// it makes the access throw. Waiting lets both the access and the closing succeed, in that order.
void awaitAccessesTo(JavaThread& thread, const Handle& scope) {
  Safepoints& safepoints = thread.vm.safepoints();
  std::vector<ThreadId> suspects = safepoints.threadIds();
  std::erase(suspects, thread.id());
  for (bool isFirstRound = true; !suspects.empty(); isFirstRound = false) {
    if (!isFirstRound) {
      const BlockingScope blocking(thread);
      sched_yield();
    }
    thread.poll();
    const std::vector<ThreadId> asked = std::exchange(suspects, {});
    safepoints.request(&thread, asked, [&](JavaThread& other) {
      if (isFirstRound) forgetEarlierTests(other);
      if (AccessSearch(other, scope.ref()).run()) suspects.push_back(other.id());
    });
  }
}

bool closeScope17(JavaThread& thread, BareRef /*self*/, const Handle& scope, BareRef /*error*/) {
  awaitAccessesTo(thread, scope);
  return true;
}

bool closeScope21(JavaThread& thread, BareRef /*self*/, const Handle& scope) {
  awaitAccessesTo(thread, scope);
  return true;
}

void closeScope25(JavaThread& thread, BareRef /*self*/, const Handle& scope, BareRef /*error*/) {
  awaitAccessesTo(thread, scope);
}

}  // namespace

DEMI_NATIVES(ScopedMemory, "jdk/internal/misc/ScopedMemoryAccess") = {
    {"registerNatives", "()V", kDoNothing},
    {"closeScope0",
     "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/"
     "ScopedMemoryAccess$Scope$ScopedAccessError;)Z",
     kNative<closeScope17>, jdk::k17},
    {"closeScope0", "(Ljdk/internal/foreign/MemorySessionImpl;)Z", kNative<closeScope21>, jdk::k21},
    {"closeScope0",
     "(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V",
     kNative<closeScope25>, jdk::k25},
};

}  // namespace demi
