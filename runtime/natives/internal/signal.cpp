#include "runtime/natives/internal/signal.h"

#include <demi/demi.h>

#include <csignal>
#include <cstring>

#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Signal.handle0 numbers the actions as demi_signal_action does, and has this besides.
constexpr int64_t kSignalRefused = -1;

int32_t findSignal(JavaThread& thread, const Handle& name) {
  const std::string wanted = toSystemName(thread, name).value_or("");
  // The C library knows these two by other names.
  if (wanted == "IO") return SIGIO;
  if (wanted == "CLD") return SIGCHLD;
  for (int number = 1; number < NSIG; ++number) {
    const char* abbreviation = sigabbrev_np(number);
    if (abbreviation != nullptr && wanted == abbreviation) return number;
  }
  return -1;
}

// The class library starts a thread for the handler, which takes after the current one. It should be a
// daemon.
void startSignalHandler(JavaThread& thread, int number) {
  const Handle current = platformFieldsOf(thread.object());
  const bool wasDaemon = getField(current, jdk::kThreadDaemon);
  setField(current, jdk::kThreadDaemon, true);
  const bool isStarted = completes(thread, [&] { call(thread, jdk::kSignalDispatch, number); });
  setField(current, jdk::kThreadDaemon, wasDaemon);
  if (!isStarted) throw PendingException{};
}

// Within this VM only: the process is the host's.
void raiseSignal(JavaThread& thread, int32_t number) { dispatchSignal(thread, number); }

}  // namespace

// Signal.handle is synchronized.
int64_t setSignalAction(JavaThread& thread, int32_t number, int64_t action) {
  for (const int reserved : {SIGKILL, SIGSTOP, SIGQUIT, SIGFPE, SIGILL, SIGSEGV}) {
    if (number == reserved) return kSignalRefused;
  }
  thread.vm.signalActions().wanted[number] = action;
  const auto& askHost = thread.vm.config().onSignalAction;
  Published<intptr_t>& entry = thread.vm.signalActions().bySignal[number];
  if (number == SIGINT || number == SIGTERM || number == SIGHUP) {
    if (thread.vm.flags().ReduceSignalUsage) return kSignalRefused;
    // One that is ignored, as under nohup, stays so.
    if (askHost && askHost(number, DEMI_SIGNAL_UNCHANGED) == DEMI_SIGNAL_IGNORE) {
      entry.set(DEMI_SIGNAL_IGNORE);
      return DEMI_SIGNAL_IGNORE;
    }
  }
  const intptr_t previous = entry.get();
  entry.set(action);
  return askHost ? askHost(number, action) : previous;
}

bool dispatchSignal(JavaThread& thread, int number) {
  const intptr_t action = thread.vm.signalActions().bySignal.at(number).get();
  if (action == DEMI_SIGNAL_JAVA) startSignalHandler(thread, number);
  return action != DEMI_SIGNAL_DEFAULT;
}

DEMI_NATIVES(Signal, "jdk/internal/misc/Signal") = {
    {"findSignal0", "(Ljava/lang/String;)I", kNative<findSignal>},
    {"handle0", "(IJ)J", kNative<setSignalAction>},
    {"raise0", "(I)V", kNative<raiseSignal>},
};

}  // namespace demi
