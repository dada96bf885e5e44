#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/base/function_ref.h"
#include "core/model/handle.h"
#include "runtime/os/file_kind.h"

// System calls as natives make them. Each runs inside a BlockingScope, so that pauses go on without the
// thread, and throws PendingException if the VM terminates meanwhile. None may wait for something that might
// never come; waiting.h is for that.
namespace demi {

class JavaThread;

// Beside errno's values, so that each part of the class library reports them in its usual way.
inline constexpr int kFilesNotGranted = 10'000;
inline constexpr int kDescriptorLimitReached = 10'001;

struct CallResult {
  int64_t value;
  int error;  // errno, or 0

  bool failed() const { return error != 0; }
};

// `call` returns -1 and sets errno when it fails, and is repeated after EINTR. It touches no object.
CallResult systemCall(JavaThread& thread, FunctionRef<int64_t()> call);

// Runs a call that writes or makes a file longer, so that it raises no signal in the host. It returns
// `expected` when all goes well.
int64_t growingCall(JavaThread& thread, int64_t expected, FunctionRef<int64_t()> call);

// systemCall for all that makes descriptors, which the VM then counts and owns. `create` fills in `made`, and
// uses O_CLOEXEC and O_NONBLOCK or their like. `kind` may be Unknown.
CallResult makeDescriptors(JavaThread& thread, std::span<int> made, FileKind kind,
                           FunctionRef<int64_t()> create);
// The same for one, which `create` returns.
CallResult makeDescriptor(JavaThread& thread, FileKind kind, FunctionRef<int64_t()> create);
CallResult closeFile(JavaThread& thread, int descriptor);

CallResult sizeOfFile(JavaThread& thread, int descriptor);
// How much can be read without waiting, up to INT32_MAX.
CallResult bytesAvailable(JavaThread& thread, int descriptor);
CallResult setBlocking(JavaThread& thread, int descriptor, bool isBlocking);

// The value, or else an IOException with the system's words for the error.
int64_t orIoException(JavaThread& thread, CallResult result);
std::string_view errorText(int error);

}  // namespace demi
