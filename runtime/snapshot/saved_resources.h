#pragma once

#include <string>
#include <vector>

#include "core/model/handle.h"
#include "runtime/natives/zip/idle_streams.h"
#include "runtime/snapshot/origin.h"

// What a VM holds outside its heap. A snapshot has the contents of direct buffers, and opens jars and the
// devices for random numbers again. Anything else, it refuses.
namespace demi {

class Instances;
class JavaThread;
class SnapshotReader;
class SnapshotWriter;
class Vm;

// In a pause: a child process or a socket, if the VM has one. A thread that waits for either counts as
// running, which would not name the cause.
std::optional<std::string> findAwaitableResource(Vm& vm);

// It lasts for one pause.
class HeldResources {
 public:
  // Throws SnapshotError, which names the first thing that cannot be saved.
  HeldResources(JavaThread& thread, const Instances& instances);

  // The jars, and the files of those classes that have come from folders.
  const std::vector<StampedFile>& sources() const { return sources_; }
  void save(SnapshotWriter& out) const;

 private:
  // A field that leads to something outside the heap.
  struct Holder {
    SavedRef object;
    uint32_t offset;
    size_t distance;  // of an address from the start of its block
  };
  struct File {
    std::string path;
    std::optional<FileStamp> stamp;  // of a jar, or of the JDK's image
    int64_t position = 0;
    std::vector<Holder> holders;
  };
  struct DirectMemory {
    Bytes contents;
    std::vector<Holder> holders;
  };
  struct Stream {
    Holder holder;
    bool isDeflater;
    ZlibSettings settings;
  };
  friend class RestoredResources;

  void refuseNativeCode(const Instances& instances) const;
  void findFiles(const Instances& instances);
  void findMemory(const Instances& instances);
  // The index of the one that has the address, or ends at it.
  std::optional<size_t> blockAt(int64_t address) const;
  void addAddress(const Handle& object, uint32_t offset);
  void refuseCopiedAddresses() const;

  JavaThread& thread_;
  std::vector<File> files_;
  std::vector<DirectMemory> blocks_;  // by address
  std::vector<Holder> inImage_;
  std::vector<Stream> streams_;
  std::vector<StampedFile> sources_;
};

class RestoredResources {
 public:
  // Before any object has moved.
  RestoredResources(JavaThread& thread, SnapshotReader& in);

  // It may collect. Throws SnapshotError and PendingException.
  void acquire() const;

 private:
  struct Holder {
    Handle object;
    uint32_t offset;
    size_t distance;
  };
  struct Thing {
    std::string_view path;
    std::optional<FileStamp> stamp;
    int64_t position = 0;
    Bytes contents;
    std::vector<Holder> holders;
  };
  struct Stream {
    Holder holder;
    bool isDeflater;
    ZlibSettings settings;
  };

  std::vector<Holder> takeHolders(SnapshotReader& in) const;
  int reopen(const Thing& file) const;

  JavaThread& thread_;
  std::vector<Thing> files_;
  std::vector<Thing> blocks_;
  std::vector<Holder> inImage_;
  std::vector<Stream> streams_;
};

}  // namespace demi
