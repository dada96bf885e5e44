#include "runtime/natives/io/host_resources.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "runtime/natives/io/host_path.h"
#include "runtime/threads/java_thread.h"
#include "runtime/vm.h"

namespace demi {

HostResources& HostResources::of(JavaThread& thread) { return thread.vm.local<HostResources>(); }

HostResources::HostResources() {
  struct sigaction action{};
  sigaction(SIGPIPE, nullptr, &action);
  hostIgnoresSigpipe_ = action.sa_handler == SIG_IGN;
}

HostResources::~HostResources() {
  for (const auto& [pointer, resource] : resources_) resource.release(pointer, resource.size);
  for (size_t descriptor = 0; descriptor < descriptors_.size(); ++descriptor) {
    if (descriptors_[descriptor].isOwned) ::close(static_cast<int>(descriptor));
  }
}

HostResources::Descriptor& HostResources::entry(int descriptor) {
  const auto index = static_cast<size_t>(descriptor);
  if (index >= descriptors_.size()) descriptors_.resize(index + 1);
  return descriptors_[index];
}

int HostResources::adopt(int descriptor) {
  const Lock lock(mutex_);
  entry(descriptor) = {.isOwned = true};
  return descriptor;
}

bool HostResources::forget(int descriptor) {
  const Lock lock(mutex_);
  if (static_cast<size_t>(descriptor) >= descriptors_.size()) return false;
  return std::exchange(entry(descriptor), {}).isOwned;
}

int HostResources::close(int descriptor) {
  // An interrupted close has still released the descriptor.
  return !forget(descriptor) || ::close(descriptor) == 0 || errno == EINTR ? 0 : errno;
}

bool HostResources::mayBlock(int descriptor) {
  const Lock lock(mutex_);
  if (static_cast<size_t>(descriptor) >= descriptors_.size() || entry(descriptor).kind == Kind::Unknown) {
    struct stat status{};
    if (fstat(descriptor, &status) != 0) return false;
    const bool isStream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ||
                          (S_ISCHR(status.st_mode) && isatty(descriptor) != 0);
    entry(descriptor).kind = isStream ? Kind::Stream : Kind::File;
  }
  return entry(descriptor).kind == Kind::Stream;
}

int64_t HostResources::adopt(void* resource, Release releaser, size_t size) {
  const Lock lock(mutex_);
  resources_[resource] = {.release = releaser, .size = size};
  return addressOf(resource);
}

void HostResources::release(int64_t address) {
  const auto node = [&] {
    const Lock lock(mutex_);
    return resources_.extract(pointerAt(address));
  }();
  if (node) node.mapped().release(node.key(), node.mapped().size);
}

}  // namespace demi
