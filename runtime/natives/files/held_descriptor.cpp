#include "runtime/natives/files/held_descriptor.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include "core/base/clock.h"
#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

int numberIn(JavaThread& thread, const Handle& fileDescriptor) {
  return getField(requireNonNull(thread, fileDescriptor), jdk::kFileDescriptorNumber);
}

// Waits until the peer has taken all that was written, or the connection or the time has run out. Closing a
// socket with unread input resets the connection, so then there is nothing to wait for.
void lingerAt(JavaThread& thread, int socket, int32_t seconds) {
  const int64_t deadline = deadlineAfter(seconds * kNanosPerSecond);
  const auto hasUnsent = [&] {
    int bytes = 0;
    tcp_info connection{};
    socklen_t size = sizeof(connection);
    return ioctl(socket, SIOCINQ, &bytes) == 0 && bytes == 0 && ioctl(socket, SIOCOUTQ, &bytes) == 0 &&
           bytes > 0 && getsockopt(socket, IPPROTO_TCP, TCP_INFO, &connection, &size) == 0 &&
           connection.tcpi_state != TCP_CLOSE;
  };
  while (hasUnsent() && monotonicNanos() < deadline && !thread.isInterrupted(false)) sleepBeforeRetry(thread);
}

}  // namespace

// A thread that closes clears the field before it looks for users. So either it finds this one, or the second
// look here finds the field cleared.
HeldDescriptor::HeldDescriptor(JavaThread& thread, const Handle& fileDescriptor)
    : number_(numberIn(thread, fileDescriptor)), user_(thread, number_) {
  if (numberIn(thread, fileDescriptor) != number_) number_ = -1;
}

void closeFileDescriptor(JavaThread& thread, const Handle& fileDescriptor) {
  const int number = numberIn(thread, fileDescriptor);
  setField(fileDescriptor, jdk::kFileDescriptorNumber, -1);
  const int32_t seconds = thread.vm.hostResources().describe(number).lingerSeconds;
  if (seconds > 0 && !completes(thread, [&] { lingerAt(thread, number, seconds); })) {
    // The call is being cancelled, and nobody else has the number any more.
    closeFile(thread, number);
    throw PendingException{};
  }
  orIoException(thread, closeFile(thread, number));
}

}  // namespace demi
