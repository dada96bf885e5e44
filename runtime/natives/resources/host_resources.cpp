#include "runtime/natives/resources/host_resources.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/base/descriptors.h"
#include "runtime/natives/addresses.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

bool isStandardStream(int descriptor) { return descriptor >= STDIN_FILENO && descriptor <= STDERR_FILENO; }

// The other end sees the stream closed, and no later file can take its number.
int pointAtNothing(int descriptor) {
  const int nothing = openDescriptor("/dev/null", O_RDWR);
  // Without a descriptor to spare, or without /dev, the reader's end of file matters more than the number.
  if (nothing < 0) return ::close(descriptor) == 0 || errno == EBADF ? 0 : errno;
  const int error = dup2(nothing, descriptor) < 0 ? errno : 0;
  ::close(nothing);
  return error;
}

void stopReadingIfPrivate(int descriptor, const OpenFile& file) {
  if (file.isPrivateSocket()) shutdown(descriptor, SHUT_RD);
}

}  // namespace

HostResources::User::User(JavaThread& thread, int descriptor) : thread_(thread), descriptor_(descriptor) {
  HostResources& resources = thread.vm.hostResources();
  const Lock lock(resources.mutex_);
  next_ = std::exchange(resources.usersLike(descriptor), this);
}

HostResources::User::~User() {
  notePossibleSafepoint();
  HostResources& resources = thread_.vm.hostResources();
  Descriptor closed;
  {
    const Lock lock(resources.mutex_);
    User** link = &resources.usersLike(descriptor_);
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    const Descriptor* entry = resources.findOwned(descriptor_);
    if (entry == nullptr || !entry->awaitsLastUser || resources.hasUsers(descriptor_)) return;
    closed = *entry;
    resources.descriptors_.erase(descriptor_);
  }
  const BlockingScope blocking(thread_);
  resources.closeAndRefund(descriptor_, closed);
}

HostResources::HostResources(Vm& vm, size_t maxDescriptors) : vm_(vm), descriptorQuota_(maxDescriptors) {}

HostResources::~HostResources() {
  for (const auto& [pointer, resource] : resources_) resource.release(pointer, resource.size);
  for (const auto& [descriptor, entry] : descriptors_) closeOwned(descriptor, entry);
}

size_t HostResources::heldBytes() const {
  constexpr size_t kPipeCapacity = 64 * kKB;
  return chargedBytes_.used() + (descriptorQuota_.used() * kPipeCapacity);
}

HostResources::Descriptor* HostResources::findOwned(int descriptor) {
  const auto found = descriptors_.find(descriptor);
  return found != descriptors_.end() ? &found->second : nullptr;
}

bool HostResources::hasUsers(int descriptor) {
  const User* user = usersLike(descriptor);
  while (user != nullptr && user->descriptor_ != descriptor) user = user->next_;
  return user != nullptr;
}

void HostResources::refund(size_t bytes) {
  chargedBytes_.refund(bytes);
  vm_.nativeMemory().refund(bytes);
}

void HostResources::adopt(int descriptor, FileKind kind, bool isBlocking) {
  const Lock lock(mutex_);
  const Descriptor entry{.file = {.kind = kind, .isOwned = true, .isBlocking = isBlocking}};
  // The number is still listed if a JNI library has closed it behind the VM's back.
  if (!descriptors_.insert_or_assign(descriptor, entry).second) descriptorQuota_.refund(1);
}

int HostResources::closeOwned(int descriptor, const Descriptor& entry) {
  if (entry.stream != nullptr) {
    entry.resource.release(entry.stream, 0);
    return 0;
  }
  // An interrupted close has still released the descriptor.
  return ::close(descriptor) == 0 || errno == EINTR ? 0 : errno;
}

int HostResources::closeAndRefund(int descriptor, const Descriptor& entry) {
  const int error = closeOwned(descriptor, entry);
  descriptorQuota_.refund(1);
  refund(entry.resource.charge);
  return error;
}

int HostResources::close(int descriptor) {
  decltype(descriptors_)::node_type node;
  {
    const Lock lock(mutex_);
    for (const User* user = usersLike(descriptor); user != nullptr; user = user->next_) {
      if (user->descriptor_ == descriptor) user->thread_.wakeFromIo();
    }
    if (Descriptor* entry = findOwned(descriptor); entry != nullptr && hasUsers(descriptor)) {
      entry->awaitsLastUser = true;
      stopReadingIfPrivate(descriptor, entry->file);
      return 0;
    }
    node = descriptors_.extract(descriptor);
  }
  if (node) return closeAndRefund(descriptor, node.mapped());
  return isStandardStream(descriptor) && vm_.config().ownsProcess ? pointAtNothing(descriptor) : 0;
}

OpenFile HostResources::describe(int descriptor) {
  // A host may put another file behind its descriptor at any time.
  const bool isSettled = isStandardStream(descriptor) && vm_.config().ownsProcess;
  {
    const Lock lock(mutex_);
    if (isSettled && standardKinds_.at(descriptor) != FileKind::Unknown)
      return {.kind = standardKinds_.at(descriptor)};
    if (const Descriptor* entry = findOwned(descriptor)) return entry->file;
  }
  const FileKind kind = fileKindOf(descriptor);
  // Using one that is not open then gives the error.
  if (kind == FileKind::Unknown) return {.kind = FileKind::Stored};
  if (isSettled) {
    const Lock lock(mutex_);
    standardKinds_.at(descriptor) = kind;
  }
  return {.kind = kind};
}

bool HostResources::change(int descriptor, FunctionRef<void(OpenFile&)> edit) {
  const Lock lock(mutex_);
  Descriptor* entry = findOwned(descriptor);
  if (entry != nullptr) edit(entry->file);
  return entry != nullptr;
}

void HostResources::prepareToClose(int descriptor) {
  change(descriptor, [&](OpenFile& file) {
    file.isBlocking = false;
    file.lingerSeconds = -1;
    stopReadingIfPrivate(descriptor, file);
  });
}

void HostResources::stopAllReading() {
  const Lock lock(mutex_);
  for (const auto& [descriptor, entry] : descriptors_) {
    if (hasUsers(descriptor)) stopReadingIfPrivate(descriptor, entry.file);
  }
}

void HostResources::wrap(int descriptor, void* stream, Release closer) {
  const Lock lock(mutex_);
  Descriptor& entry = descriptors_.at(descriptor);
  entry.stream = stream;
  entry.resource.release = closer;
}

void HostResources::addCharge(int descriptor, size_t bytes) {
  const Lock lock(mutex_);
  descriptors_.at(descriptor).resource.charge += bytes;
  std::ignore = chargedBytes_.tryCharge(bytes);
}

void HostResources::refundCharge(int descriptor, size_t bytes) {
  const Lock lock(mutex_);
  size_t& charge = descriptors_.at(descriptor).resource.charge;
  const size_t refunded = std::min(bytes, charge);
  charge -= refunded;
  refund(refunded);
}

bool HostResources::noteWatch(int descriptor, int watch) {
  const Lock lock(mutex_);
  int& highest = descriptors_.at(descriptor).highestWatch;
  return std::exchange(highest, std::max(highest, watch)) < watch;
}

bool HostResources::hasWatches(int descriptor) {
  const Lock lock(mutex_);
  const Descriptor* entry = findOwned(descriptor);
  return entry != nullptr && entry->highestWatch != 0;
}

int64_t HostResources::adopt(void* pointer, const Resource& resource) {
  const Lock lock(mutex_);
  resources_[pointer] = resource;
  std::ignore = chargedBytes_.tryCharge(resource.charge);
  return addressOf(pointer);
}

void HostResources::release(int64_t address) {
  const auto node = [&] {
    const Lock lock(mutex_);
    return resources_.extract(pointerAt(address));
  }();
  if (!node) return;
  node.mapped().release(node.key(), node.mapped().size);
  refund(node.mapped().charge);
}

void HostResources::forEachDescriptor(FunctionRef<void(int, FileKind)> visit) const {
  for (const auto& [descriptor, entry] : descriptors_) visit(descriptor, entry.file.kind);
}

void HostResources::forEachResource(FunctionRef<void(int64_t)> visit) const {
  for (const auto& [pointer, resource] : resources_) visit(addressOf(pointer));
}

}  // namespace demi
