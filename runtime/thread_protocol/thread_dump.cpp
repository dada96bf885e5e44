#include "runtime/thread_protocol/thread_dump.h"

#include <fmt/core.h>

#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {
namespace {

std::string textOf(JavaThread& thread, const Handle& object) {
  return toUtf8(thread, call(thread, jdk::kObjectToString, object));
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
    const Handle frames = callExactly(thread, jdk::kThreadGetStackTrace, other);
    for (int32_t i = 0; i < frames.length(); ++i)
      text += fmt::format("\tat {}\n", textOf(thread, frames.element(i)));
    text += '\n';
  }
  return text;
}

}  // namespace demi
