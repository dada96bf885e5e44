#include "runtime/natives/internal/signal.h"

#include <csignal>
#include <cstring>

#include "core/model/published.h"
#include "runtime/natives/native.h"
#include "runtime/support/strings.h"
#include "runtime/vm.h"

namespace demi {
namespace {

constexpr std::string_view kSignalClass = "jdk/internal/misc/Signal";

// As Signal.handle0 numbers them.
enum class Disposition : int8_t { Refused = -1, Default, Ignore, JavaHandler };

struct SignalDispositions {
  std::array<Published<Disposition>, NSIG> bySignal;
};

int32_t findSignal(JavaThread& thread, const Handle& name) {
  const std::string wanted = toUtf8(thread, name);
  if (wanted == "IO") return SIGIO;  // the C library calls it POLL
  for (int number = 1; number < NSIG; ++number) {
    const char* abbreviation = sigabbrev_np(number);
    if (abbreviation != nullptr && wanted == abbreviation) return number;
  }
  return -1;
}

// Signal.handle, the only caller, is synchronized.
int64_t setDisposition(JavaThread& thread, int32_t number, int64_t disposition) {
  for (const int reserved : {SIGKILL, SIGSTOP, SIGQUIT, SIGFPE, SIGILL, SIGSEGV}) {
    if (number == reserved) return std::to_underlying(Disposition::Refused);
  }
  Published<Disposition>& entry = thread.vm.local<SignalDispositions>().bySignal[number];
  const Disposition previous = entry.get();
  entry.set(static_cast<Disposition>(disposition));
  return std::to_underlying(previous);
}

// Within this VM only: the process is the host's.
void raiseSignal(JavaThread& thread, int32_t number) { dispatchSignal(thread, number); }

constexpr auto kSignalMethods = std::to_array<NativeMethod>({
    {"findSignal0", "(Ljava/lang/String;)I", kNative<findSignal>},
    {"handle0", "(IJ)J", kNative<setDisposition>},
    {"raise0", "(I)V", kNative<raiseSignal>},
});

}  // namespace

bool dispatchSignal(JavaThread& thread, int number) {
  const Disposition disposition = thread.vm.local<SignalDispositions>().bySignal.at(number).get();
  if (disposition == Disposition::JavaHandler) callStatic(thread, kSignalClass, "dispatch", "(I)V", number);
  return disposition != Disposition::Default;
}

extern constinit const NativeClass kSignalNatives{kSignalClass, kSignalMethods};

}  // namespace demi
