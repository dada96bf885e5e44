#pragma once

#include <cstdint>

namespace demi {

class JavaThread;

// For a platform thread. Throws InterruptedException.
void sleepUntil(JavaThread& thread, int64_t deadline);

}  // namespace demi
