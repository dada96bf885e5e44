#include "runtime/threads/thread_dump.h"

#include <fmt/core.h>

#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

std::string textOf(JavaThread& thread, const Handle& object) {
  return toUtf8(thread, callVirtual<Handle>(thread, object, "toString", "()Ljava/lang/String;"));
}

// Thread's own methods, whatever a subclass makes of them.
Handle askThread(JavaThread& thread, const Handle& other, std::string_view name,
                 std::string_view descriptor) {
  return call<Handle>(thread, jdkMethod(thread, "java/lang/Thread", name, descriptor), other);
}

}  // namespace

std::string describeThreads(JavaThread& thread) {
  std::string text = "Full thread dump Demi:\n\n";
  for (const Handle& other : thread.vm.threads().liveThreadObjects(thread)) {
    if (other == thread.object()) continue;
    text +=
        fmt::format("\"{}\" #{}{} prio={}\n   java.lang.Thread.State: {}\n",
                    toUtf8(thread, getField<Handle>(other, "name")), getField<int64_t>(other, "tid"),
                    getField<bool>(other, "daemon") ? " daemon" : "", getField<int32_t>(other, "priority"),
                    textOf(thread, askThread(thread, other, "getState", "()Ljava/lang/Thread$State;")));
    const Handle frames = askThread(thread, other, "getStackTrace", "()[Ljava/lang/StackTraceElement;");
    for (int32_t i = 0; i < frames.length(); ++i)
      text += fmt::format("\tat {}\n", textOf(thread, frames.element(i)));
    text += '\n';
  }
  return text;
}

}  // namespace demi
