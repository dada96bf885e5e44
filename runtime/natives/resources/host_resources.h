#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "core/base/bits.h"
#include "core/base/function_ref.h"
#include "core/base/mutex.h"
#include "core/base/quota.h"
#include "core/model/published.h"
#include "runtime/os/file_kind.h"

namespace demi {

class JavaThread;
class Vm;

struct OpenFile {
  FileKind kind = FileKind::Unknown;
  // The VM opened it, with O_NONBLOCK. Any other, such as standard output, is the host's.
  bool isOwned = false;
  // Whether Java wants reads and writes of an owned one to wait.
  bool isBlocking = true;
  // An owned copy of a socket that the process was started with. Others may have it too, and it may block.
  bool isInherited = false;
  // The system's O_NONBLOCK follows `isBlocking`, because C code may hand it to a child, as JRuby does.
  bool showsBlocking = false;
  // How long closing a socket waits for the peer to take what was written. Negative if that is not asked for.
  int32_t lingerSeconds = -1;

  // Shutting such a socket down wakes those who wait to read it, and harms nobody else.
  bool isPrivateSocket() const { return kind == FileKind::Socket && isOwned && !isInherited; }
  // Whether a plain read or write of a stream could wait where nothing wakes it.
  bool mayBlockInSystem() const { return !isOwned || (showsBlocking && isBlocking); }
  bool isStream() const { return kind >= FileKind::Pipe; }
};

// The values of HostResources::heldBytes at which the next young and full collections are due, so that
// cleaners give back what a program has dropped. See reclaimIfGrown.
struct ReclaimThresholds {
  // The least growth that starts a collection: 60 Deflaters, or 256 descriptors.
  static constexpr size_t kStep = 16 * kMB;

  ReclaimThresholds() {
    young.set(kStep);
    full.set(2 * kStep);
  }

  Racy<size_t> young;
  Racy<size_t> full;
};

// What one VM's Java code has taken from the process: descriptors, mappings and zlib's state. Each thing is
// charged to its quota before it is adopted, and refunded here when it is released. Whatever is left when the
// VM is destroyed is given back.
class HostResources : Pinned {
 public:
  using Release = void (*)(void* resource, size_t size);

  struct Resource {
    Release release = nullptr;
    size_t size = 0;    // for `release`
    size_t charge = 0;  // to Vm::nativeMemory
  };

  // While one lives, closing the descriptor wakes the thread. If it is the VM's, the last user to leave then
  // closes it, so that until then no other file can get its number. The thread is running.
  class User : Pinned {
   public:
    User(JavaThread& thread, int descriptor);
    ~User();

   private:
    friend class HostResources;
    JavaThread& thread_;
    int descriptor_;
    User* next_ = nullptr;  // in its list of users_
  };

  HostResources(Vm& vm, size_t maxDescriptors);
  ~HostResources();

  Quota& descriptorQuota() { return descriptorQuota_; }
  // About how much memory it all takes, the kernel's included.
  size_t heldBytes() const;
  ReclaimThresholds& reclaimThresholds() { return reclaimThresholds_; }

  void adopt(int descriptor, FileKind kind, bool isBlocking = true);
  // Returns 0 or an errno value. A descriptor of the host's stays open, unless the process is the VM's.
  int close(int descriptor);
  OpenFile describe(int descriptor);
  // False if the descriptor is the host's.
  bool change(int descriptor, FunctionRef<void(OpenFile&)> edit);
  // From now on no read, write or close of it begins to wait. Waits to read a private socket end.
  void prepareToClose(int descriptor);
  // Ends the waits to read any private socket, once the VM's threads have been told to terminate.
  void stopAllReading();
  // For a C stream or a directory stream on the descriptor: `closer` then closes both.
  void wrap(int descriptor, void* stream, Release closer);
  // Bytes that are charged to Vm::nativeMemory until the descriptor is closed, or they are refunded sooner.
  void addCharge(int descriptor, size_t bytes);
  void refundCharge(int descriptor, size_t bytes);
  // For an inotify descriptor, which numbers its watches upward: whether this number is a new one.
  bool noteWatch(int descriptor, int watch);
  bool hasWatches(int descriptor);

  // Returns the address of `pointer`.
  int64_t adopt(void* pointer, const Resource& resource);
  void release(int64_t address);

  // In a pause.
  void forEachDescriptor(FunctionRef<void(int descriptor, FileKind kind)> visit) const;
  void forEachResource(FunctionRef<void(int64_t address)> visit) const;

  // Held while a thread uses one of the host's streams in a way that another thread could make block.
  Mutex& turnAt(int descriptor) { return turns_.at(static_cast<size_t>(descriptor) % turns_.size()); }

 private:
  struct Descriptor {
    OpenFile file;
    bool awaitsLastUser = false;  // it has been closed in Java's eyes
    int highestWatch = 0;
    void* stream = nullptr;
    Resource resource;
  };

  // Null if it is not owned. The caller holds the lock.
  Descriptor* findOwned(int descriptor);
  // For these two as well, the caller holds the lock.
  User*& usersLike(int descriptor) { return users_.at(static_cast<size_t>(descriptor) % users_.size()); }
  bool hasUsers(int descriptor);
  void refund(size_t bytes);
  // Returns 0 or an errno value.
  static int closeOwned(int descriptor, const Descriptor& entry);
  int closeAndRefund(int descriptor, const Descriptor& entry);

  Vm& vm_;
  Quota descriptorQuota_;
  Quota chargedBytes_;
  ReclaimThresholds reclaimThresholds_;
  Mutex mutex_;
  std::unordered_map<int, Descriptor> descriptors_;
  std::array<FileKind, 3> standardKinds_{};
  std::unordered_map<void*, Resource> resources_;
  // Lists, each for many descriptors. A server may have a thread waiting at every one of thousands.
  std::array<User*, 256> users_{};
  std::array<Mutex, 3> turns_;
};

}  // namespace demi
