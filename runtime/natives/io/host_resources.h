#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/base/mutex.h"

namespace demi {

class JavaThread;

// What one VM's Java code has taken from the process: descriptors, mappings, directory streams and zlib's
// state. Whatever is left when the VM is destroyed is given back. A descriptor that the VM did not open, such
// as standard output, is the host's and is never closed.
class HostResources : Pinned {
 public:
  using Release = void (*)(void* resource, size_t size);

  static HostResources& of(JavaThread& thread);

  HostResources();
  ~HostResources();

  // Returns `descriptor`.
  int adopt(int descriptor);
  // Returns 0 or an errno value.
  int close(int descriptor);
  // For a descriptor that now belongs to something else, such as a directory stream.
  void disown(int descriptor) { forget(descriptor); }
  // Whether reading or writing can wait for ever, as on a pipe or a terminal.
  bool mayBlock(int descriptor);

  // Returns the address of `resource`.
  int64_t adopt(void* resource, Release releaser, size_t size = 0);
  void release(int64_t address);

  // As it was when the VM first used a file.
  bool hostIgnoresSigpipe() const { return hostIgnoresSigpipe_; }

 private:
  enum class Kind : uint8_t { Unknown, File, Stream };
  struct Descriptor {
    bool isOwned = false;
    Kind kind = Kind::Unknown;
  };
  struct Resource {
    Release release;
    size_t size;
  };

  Descriptor& entry(int descriptor);
  // Returns whether it was owned.
  bool forget(int descriptor);

  Mutex mutex_;
  std::vector<Descriptor> descriptors_;
  std::unordered_map<void*, Resource> resources_;
  bool hostIgnoresSigpipe_;
};

}  // namespace demi
