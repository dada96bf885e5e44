#include "runtime/thread_protocol/thread_dump.h"

#include <fmt/core.h>

#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

std::string textOf(JavaThread& thread, const Handle& object) {
  return toUtf8(thread, call(thread, jdk::kObjectToString, object));
}

std::string framesOf(JavaThread& thread, const Handle& other) {
  std::string text;
  const Handle frames = callExactly(thread, jdk::kThreadGetStackTrace, other);
  for (int32_t i = 0; i < frames.length(); ++i)
    text += fmt::format("\tat {}\n", textOf(thread, frames.element(i)));
  return text;
}

// The virtual thread that is mounted on it, or null.
Handle carriedBy(JavaThread& thread, const Handle& other) {
  Handle carried;
  if (const auto id = thread.vm.threadProtocol().idOf(other)) {
    thread.vm.safepoints().request(
        &thread, *id, [&](const JavaThread& carrier) { carried = Handle(thread, carrier.currentThread); });
  }
  return carried != other ? carried : Handle();
}

}  // namespace

std::string describeThreads(JavaThread& thread) {
  std::string text = "Full thread dump Demi:\n\n";
  for (const Handle& other : thread.vm.threadProtocol().liveThreadObjects(thread)) {
    if (other == thread.object()) continue;
    // Thread's own methods, whatever a subclass makes of them.
    text += fmt::format("\"{}\" #{}{} prio={}\n   java.lang.Thread.State: {}\n",
                        toUtf8(thread, getField(other, jdk::kThreadName)), getField(other, jdk::kThreadTid),
                        getField(platformFieldsOf(other), jdk::kThreadDaemon) ? " daemon" : "",
                        getField(platformFieldsOf(other), jdk::kThreadPriority),
                        textOf(thread, callExactly(thread, jdk::kThreadGetState, other)));
    text += framesOf(thread, other);
    if (const Handle carried = carriedBy(thread, other)) {
      text += fmt::format("   Mounted virtual thread #{}\n{}", getField(carried, jdk::kThreadTid),
                          framesOf(thread, carried));
    }
    text += '\n';
  }
  return text;
}

}  // namespace demi
