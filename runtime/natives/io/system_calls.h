#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/base/function_ref.h"
#include "core/model/handle.h"

struct iovec;
struct pollfd;

// System calls as natives make them. Each runs inside a BlockingScope, so that pauses go on without the
// thread, and throws PendingException if the VM terminates meanwhile.
//
// Signals belong to the host, so none interrupts a call. A thread that would wait for a pipe or a terminal
// polls it together with its own wake descriptor instead, and reads or writes only what cannot block. Being
// woken shows as EINTR, just as a signal would.
namespace demi {

class JavaThread;

// Beside errno's values, so that each part of the class library reports it in its usual way.
inline constexpr int kFilesNotGranted = 10'000;

struct CallResult {
  int64_t value;
  int error;  // errno, or 0

  bool failed() const { return error != 0; }
};

// `call` returns -1 and sets errno when it fails, and is repeated after EINTR. It touches no object.
CallResult systemCall(JavaThread& thread, FunctionRef<int64_t()> call);

CallResult closeFile(JavaThread& thread, int descriptor);

// Like poll. A negative timeout is none, and with no requests this is a sleep.
CallResult awaitAny(JavaThread& thread, std::span<pollfd> requests, int timeoutMillis);
// The events that came, or 0 when the time ran out.
CallResult awaitEvents(JavaThread& thread, int descriptor, int16_t events, int timeoutMillis);

// Whether what is written to it goes to VmConfig::onOutput.
bool isCapturedOutput(JavaThread& thread, int descriptor);

// Like readv and writev. A write to a broken pipe raises no SIGPIPE.
CallResult readSome(JavaThread& thread, int descriptor, std::span<const iovec> buffers);
CallResult writeSome(JavaThread& thread, int descriptor, std::span<const iovec> buffers);
CallResult readSome(JavaThread& thread, int descriptor, void* buffer, size_t size);
CallResult writeSome(JavaThread& thread, int descriptor, void* buffer, size_t size);

CallResult sizeOfFile(JavaThread& thread, int descriptor);
CallResult setBlocking(JavaThread& thread, int descriptor, bool isBlocking);

// The number in a java.io.FileDescriptor, which is -1 once that is closed.
int descriptorNumber(JavaThread& thread, const Handle& fileDescriptor);

// The value, or else an IOException with the system's words for the error.
int64_t orIoException(JavaThread& thread, CallResult result);
std::string_view errorText(int error);

}  // namespace demi
