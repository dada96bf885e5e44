// LinuxWatchService: a thread waits for inotify's events, and for requests on a pair of sockets.
#include "runtime/natives/nio/watch_service.h"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstddef>

#include "runtime/natives/files/waiting.h"
#include "runtime/natives/native.h"
#include "runtime/natives/nio/unix_exception.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/allocation.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// About what the kernel keeps for a watch, with the folder's inode.
constexpr size_t kBytesPerWatch = kKB;

Handle watchEventOffsets(JavaThread& thread) {
  constexpr std::array<int32_t, 5> kOffsets{offsetof(inotify_event, wd), offsetof(inotify_event, mask),
                                            offsetof(inotify_event, cookie), offsetof(inotify_event, len),
                                            offsetof(inotify_event, name)};
  const Handle array = newPrimitiveArray(thread, JavaType::Int, kOffsets.size());
  array.elements<int32_t>().copyFrom(kOffsets.data());
  return array;
}

int32_t newWatcher(JavaThread& thread) {
  return orUnixException(thread, makeDescriptor(thread, FileKind::OtherStream,
                                                [] { return inotify_init1(IN_CLOEXEC | IN_NONBLOCK); }));
}

int32_t addWatch(JavaThread& thread, int32_t watcher, int64_t path, int32_t mask) {
  Charge charge(thread, thread.vm.nativeMemory(), kBytesPerWatch);
  // An OutOfMemoryError would end the service's own thread, and leave the one that asked waiting for it.
  if (!charge.isGranted()) throwUnixException(thread, ENOMEM);
  const int32_t watch =
      readPath(thread, path, [&](const char* name) { return inotify_add_watch(watcher, name, mask); });
  if (HostResources& resources = thread.vm.hostResources(); resources.noteWatch(watcher, watch)) {
    resources.addCharge(watcher, kBytesPerWatch);
    charge.keep();
  }
  return watch;
}

void removeWatch(JavaThread& thread, int32_t watcher, int32_t watch) {
  unixCall(thread, [&] { return inotify_rm_watch(watcher, watch); });
}

void setWatcherBlocking(JavaThread& thread, int32_t descriptor, bool isBlocking) {
  orUnixException(thread, setBlocking(thread, descriptor, isBlocking));
}

void newRequestSockets(JavaThread& thread, const Handle& pair) {
  std::array<int, 2> ends{};
  orUnixException(thread, makeDescriptors(thread, ends, FileKind::Socket, [&] {
                    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data());
                  }));
  pair.elements<int32_t>().copyFrom(ends.data());
}

int32_t awaitEventOrRequest(JavaThread& thread, int32_t watcher, int32_t requests) {
  std::array<pollfd, 2> both{{{.fd = watcher, .events = POLLIN}, {.fd = requests, .events = POLLIN}}};
  const CallResult result = awaitAny(thread, both, -1);
  return result.error == EINTR ? 0 : orUnixException(thread, result);
}

}  // namespace

void refundEndedWatches(JavaThread& thread, int descriptor, Bytes events) {
  HostResources& resources = thread.vm.hostResources();
  if (!resources.hasWatches(descriptor)) return;
  while (!events.empty()) {
    const uint8_t* event = events.data();
    if ((loadUnaligned<uint32_t>(event + offsetof(inotify_event, mask)) & IN_IGNORED) != 0)
      resources.refundCharge(descriptor, kBytesPerWatch);
    events =
        events.subspan(sizeof(inotify_event) + loadUnaligned<uint32_t>(event + offsetof(inotify_event, len)));
  }
}

DEMI_NATIVES(LinuxWatchService, "sun/nio/fs/LinuxWatchService") = {
    {"eventSize", "()I", kReturn<int32_t{sizeof(inotify_event)}>},
    {"eventOffsets", "()[I", kNative<watchEventOffsets>},
    {"inotifyInit", "()I", kNative<newWatcher>},
    {"inotifyAddWatch", "(IJI)I", kNative<addWatch>},
    {"inotifyRmWatch", "(II)V", kNative<removeWatch>},
    {"configureBlocking", "(IZ)V", kNative<setWatcherBlocking>},
    {"socketpair", "([I)V", kNative<newRequestSockets>},
    {"poll", "(II)I", kNative<awaitEventOrRequest>},
};

}  // namespace demi
