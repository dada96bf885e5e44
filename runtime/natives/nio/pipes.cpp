// Pipes, and the selectors that wait for them and for sockets.
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <climits>
#include <cstddef>

#include "core/base/clock.h"
#include "runtime/natives/addresses.h"
#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/files/transfers.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/native.h"
#include "runtime/natives/nio/io_status.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

int32_t newDescriptor(JavaThread& thread, FunctionRef<int64_t()> create) {
  return static_cast<int32_t>(orIoException(thread, makeDescriptor(thread, FileKind::OtherStream, create)));
}

// The end for reading is in the high half.
int64_t newPipe(JavaThread& thread, bool isBlocking) {
  std::array<int, 2> ends{};
  orIoException(thread, makeDescriptors(thread, ends, FileKind::Pipe,
                                        [&] { return pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK); }));
  for (const int end : ends) {
    thread.vm.hostResources().change(end, [](OpenFile& file) { file.showsBlocking = true; });
    setBlocking(thread, end, isBlocking);
  }
  return int64_t{ends[0]} << 32 | ends[1];
}

int32_t writeWakeUpByte(JavaThread& thread, int32_t descriptor, int8_t byte) {
  return IoStatus::of(thread, writeSome(thread, descriptor, &byte, 1));
}

// Of a descriptor that does not block. Returns how much it held.
int32_t discardInput(JavaThread& thread, int32_t descriptor, size_t limit) {
  std::array<uint64_t, 16> buffer{};
  const CallResult result = readSome(thread, descriptor, buffer.data(), std::min(limit, sizeof(buffer)));
  return result.error == EAGAIN ? 0 : IoStatus::of(thread, result);
}

int32_t drainOneByte(JavaThread& thread, int32_t descriptor) { return discardInput(thread, descriptor, 1); }

bool drainAll(JavaThread& thread, int32_t descriptor) {
  bool any = false;
  while (discardInput(thread, descriptor, SIZE_MAX) > 0) any = true;
  return any;
}

void setChannelBlocking(JavaThread& thread, const Handle& file, bool isBlocking) {
  orIoException(thread, setBlocking(thread, HeldDescriptor(thread, file).number(), isBlocking));
}

int32_t descriptorNumber(JavaThread& thread, const Handle& file) {
  return HeldDescriptor(thread, file).number();
}

void setDescriptorNumber(JavaThread& /*thread*/, const Handle& file, int32_t number) {
  setField(file, jdk::kFileDescriptorNumber, number);
}

int32_t descriptorLimit(JavaThread& /*thread*/) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int32_t>(std::min<rlim_t>(limit.rlim_max, INT32_MAX));
}

int32_t newEventDescriptor(JavaThread& thread) {
  return newDescriptor(thread, [] { return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); });
}

int32_t signalEventDescriptor(JavaThread& thread, int32_t descriptor) {
  eventfd_t one = 1;
  return IoStatus::of(thread, writeSome(thread, descriptor, &one, sizeof(one)));
}

int32_t newEpoll(JavaThread& thread) {
  return newDescriptor(thread, [] { return epoll_create1(EPOLL_CLOEXEC); });
}

// Returns errno.
int32_t changeEpoll(JavaThread& thread, int32_t epoll, int32_t operation, int32_t descriptor,
                    int32_t events) {
  epoll_event event{.events = static_cast<uint32_t>(events), .data = {.fd = descriptor}};
  return systemCall(thread, [&] { return epoll_ctl(epoll, operation, descriptor, &event); }).error;
}

// A busy selector finds its events in the first short wait, with one system call.
int32_t awaitEpoll(JavaThread& thread, int32_t epoll, int64_t events, int32_t capacity,
                   int32_t timeoutMillis) {
  const auto takeEvents = [&](int millis) {
    return systemCall(thread, [&] {
      const int count = epoll_wait(epoll, pointerAt<epoll_event>(events), capacity, millis);
      return count < 0 && errno == EINTR ? 0 : count;
    });
  };
  const int64_t deadline = timeoutMillis < 0 ? kNoDeadline : deadlineAfterMillis(timeoutMillis);
  CallResult result =
      takeEvents(timeoutMillis < 0 ? kWakeCheckMillis : std::min(timeoutMillis, kWakeCheckMillis));
  while (result.value == 0 && millisUntil(deadline) != 0) {
    result = awaitEvents(thread, epoll, POLLIN, millisUntil(deadline));
    if (result.failed()) break;
    result = takeEvents(0);
  }
  return IoStatus::of(thread, result);
}

int32_t awaitPollArray(JavaThread& thread, int64_t requests, int32_t count, int32_t timeoutMillis) {
  return IoStatus::of(thread, awaitAny(thread, std::span(pointerAt<pollfd>(requests), count), timeoutMillis));
}

// Net.poll, where a blocking pipe or socket parks. Returns the events, or 0 when it was woken.
int32_t awaitChannel(JavaThread& thread, const Handle& file, int32_t events, int64_t timeoutMillis) {
  const CallResult result =
      awaitEvents(thread, HeldDescriptor(thread, file).number(), static_cast<int16_t>(events), timeoutMillis);
  return static_cast<int32_t>(result.error == EINTR ? 0 : orIoException(thread, result));
}

}  // namespace

DEMI_NATIVES(IoUtil, "sun/nio/ch/IOUtil") = {
    {"initIDs", "()V", kDoNothing},
    {"iovMax", "()I", kReturn<IOV_MAX>},
    {"writevMax", "()J", kReturn<int64_t{INT32_MAX}>, jdk::kSince21},
    {"fdLimit", "()I", kNative<descriptorLimit>},
    {"fdVal", "(Ljava/io/FileDescriptor;)I", kNative<descriptorNumber>},
    {"setfdVal", "(Ljava/io/FileDescriptor;I)V", kNative<setDescriptorNumber>},
    {"configureBlocking", "(Ljava/io/FileDescriptor;Z)V", kNative<setChannelBlocking>},
    {"makePipe", "(Z)J", kNative<newPipe>},
    {"write1", "(IB)I", kNative<writeWakeUpByte>},
    {"drain", "(I)Z", kNative<drainAll>},
    {"drain1", "(I)I", kNative<drainOneByte>},
};

DEMI_NATIVES(EventFd, "sun/nio/ch/EventFD") = {
    {"eventfd0", "()I", kNative<newEventDescriptor>},
    {"set0", "(I)I", kNative<signalEventDescriptor>},
};

DEMI_NATIVES(Epoll, "sun/nio/ch/EPoll") = {
    {"eventSize", "()I", kReturn<int32_t{sizeof(epoll_event)}>},
    {"eventsOffset", "()I", kReturn<int32_t{offsetof(epoll_event, events)}>},
    {"dataOffset", "()I", kReturn<int32_t{offsetof(epoll_event, data)}>},
    {"create", "()I", kNative<newEpoll>},
    {"ctl", "(IIII)I", kNative<changeEpoll>},
    {"wait", "(IJII)I", kNative<awaitEpoll>},
};

DEMI_NATIVES(PollSelectorImpl, "sun/nio/ch/PollSelectorImpl") = {
    {"poll", "(JII)I", kNative<awaitPollArray>},
};

DEMI_NATIVES(NetPoll, "sun/nio/ch/Net") = {
    {"poll", "(Ljava/io/FileDescriptor;IJ)I", kNative<awaitChannel>},
    {"pollinValue", "()S", kReturn<int16_t{POLLIN}>},
    {"polloutValue", "()S", kReturn<int16_t{POLLOUT}>},
    {"pollerrValue", "()S", kReturn<int16_t{POLLERR}>},
    {"pollhupValue", "()S", kReturn<int16_t{POLLHUP}>},
    {"pollnvalValue", "()S", kReturn<int16_t{POLLNVAL}>},
    {"pollconnValue", "()S", kReturn<int16_t{POLLOUT}>},
};

}  // namespace demi
