#pragma once

#include <demi/demi.h>

#include <cstdint>

// The launcher's signal handlers. It blocks and ignores no signal of its own accord, because the children of
// JNI libraries would inherit that, while exec resets a handler. A handler only notes its signal, for the
// process's first thread to pass on.
namespace demi {

// Installs the handlers that do not depend on the program. Before any other thread starts.
void takeOverSignals(bool dumpsOnQuit);

// A demi_signal_callback.
intptr_t exchangeSignalAction(void* data, int number, intptr_t action);

// For the first thread, once it has started Java's main thread: waits until a signal has come.
int awaitSignal();
// Does what the system would have done without a handler.
void takeDefaultAction(int number);

}  // namespace demi
