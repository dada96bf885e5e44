#pragma once

#include "core/base/bits.h"

namespace demi {

class JavaThread;

// For what has just been read from any descriptor. If that is inotify's, its events tell which watches have
// ended, by request or with their folder, and those are no longer charged.
void refundEndedWatches(JavaThread& thread, int descriptor, Bytes events);

}  // namespace demi
