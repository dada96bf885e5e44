#pragma once

#include "runtime/jdk/loaded_jdk.h"
#include "runtime/objects/calls.h"
#include "runtime/parts/vm.h"

namespace demi {

// A ByteBuffer over memory that the caller keeps alive.
inline Handle newDirectBuffer(JavaThread& thread, const void* address, int32_t size) {
  const auto start = reinterpret_cast<int64_t>(address);
  if (!thread.vm.jdk().isAtLeast(jdk::Version::Jdk21))
    return construct(thread, jdk::kNewDirectByteBuffer, start, size);
  return construct(thread, jdk::kNewDirectByteBufferOfLong, start, int64_t{size});
}

}  // namespace demi
