#include "runtime/natives/nio/unix_exception.h"

#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"

namespace demi {

void throwUnixException(JavaThread& thread, int error) {
  throwObject(thread, construct(thread, jdk::kNewUnixException, error));
}

Handle newBytesOf(JavaThread& thread, std::string_view text) {
  return newByteArray(thread, {reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

}  // namespace demi
