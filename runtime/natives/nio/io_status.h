#pragma once

#include <cerrno>

#include "runtime/natives/files/system_calls.h"

// The natives of sun.nio.ch answer with a count, or with one of the codes of sun.nio.ch.IOStatus.
namespace demi {

struct IoStatus {
  static constexpr int32_t kEndOfFile = -1;
  static constexpr int32_t kUnavailable = -2;
  static constexpr int32_t kInterrupted = -3;
  static constexpr int32_t kUnsupportedCase = -6;

  // Any other failure is an IOException.
  static int64_t of(JavaThread& thread, CallResult result) {
    if (result.error == EAGAIN) return kUnavailable;
    return result.error == EINTR ? kInterrupted : orIoException(thread, result);
  }
  static int64_t ofRead(JavaThread& thread, CallResult result) {
    return !result.failed() && result.value == 0 ? kEndOfFile : of(thread, result);
  }
};

}  // namespace demi
