#pragma once

namespace demi {

// Thrown in C++ while a Java exception is in Thread::pendingException. It never crosses a Java frame.
struct PendingException {};

}  // namespace demi
