#pragma once

#include <array>
#include <csignal>
#include <cstdint>

#include "core/model/published.h"

namespace demi {

class JavaThread;

// What Java wants done about each signal, as a demi_signal_action.
struct SignalActions {
  std::array<Published<intptr_t>, NSIG> bySignal;
  // What it has asked for, which a flag or the host may have refused. A VM from a snapshot asks again.
  std::array<intptr_t, NSIG> wanted{};
};

// As Signal.handle0 does. Returns the previous action.
int64_t setSignalAction(JavaThread& thread, int32_t number, int64_t action);

// The library catches no signal; it only records what Java wants done about each. A host that does catch one
// passes it on here, from an attached thread and outside the signal handler. False if Java wants the default
// action.
bool dispatchSignal(JavaThread& thread, int number);

}  // namespace demi
