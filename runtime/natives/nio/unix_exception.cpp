#include "runtime/natives/nio/unix_exception.h"

#include "runtime/natives/io/host_path.h"
#include "runtime/support/allocation.h"
#include "runtime/support/calls.h"
#include "runtime/support/exceptions.h"

namespace demi {

void throwUnixException(JavaThread& thread, int error) {
  throwObject(thread, construct(thread, "sun/nio/fs/UnixException", "(I)V", error));
}

int32_t unixCallOn(JavaThread& thread, int64_t path, FunctionRef<int(const char*)> call) {
  const HostPath file = HostPath::at(thread, path);
  return unixCall(thread, [&] { return call(file.name()); });
}

Handle newBytesOf(JavaThread& thread, std::string_view text) {
  return newByteArray(thread, {reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

}  // namespace demi
