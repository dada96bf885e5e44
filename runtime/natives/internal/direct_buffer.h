#pragma once

#include "runtime/objects/calls.h"

namespace demi {

// A ByteBuffer over memory that the caller keeps alive.
inline Handle newDirectBuffer(JavaThread& thread, const void* address, int32_t size) {
  return construct(thread, jdk::kNewDirectByteBuffer, reinterpret_cast<int64_t>(address), size);
}

}  // namespace demi
