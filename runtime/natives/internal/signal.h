#pragma once

namespace demi {

class JavaThread;

// The library catches no signal; it only records what Java wants done about each. A host that does catch one
// passes it on here, from an attached thread and outside the signal handler. False if Java wants the default
// action.
bool dispatchSignal(JavaThread& thread, int number);

}  // namespace demi
