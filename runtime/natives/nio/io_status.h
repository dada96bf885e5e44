#pragma once

#include <cerrno>

#include "runtime/natives/files/system_calls.h"

// The natives of sun.nio.ch answer with a count, or with one of the codes of sun.nio.ch.IOStatus.
namespace demi {

struct IoStatus {
  static constexpr int32_t kEndOfFile = -1;
  static constexpr int32_t kUnavailable = -2;
  static constexpr int32_t kInterrupted = -3;
  static constexpr int32_t kUnsupported = -4;
  static constexpr int32_t kUnsupportedCase = -6;

  // Any other failure is an IOException. `Count` is the native's type of result.
  template <class Count = int32_t>
  static Count of(JavaThread& thread, CallResult result) {
    if (result.error == EAGAIN) return kUnavailable;
    return result.error == EINTR ? kInterrupted : static_cast<Count>(orIoException(thread, result));
  }
  template <class Count = int32_t>
  static Count ofRead(JavaThread& thread, CallResult result) {
    return !result.failed() && result.value == 0 ? kEndOfFile : of<Count>(thread, result);
  }
};

}  // namespace demi
