#pragma once

namespace demi {

class JavaThread;

// Hands the thread's pending exception, if it has one, to its uncaught-exception handler. Whatever that
// throws is dropped.
void reportUncaught(JavaThread& thread);

}  // namespace demi
