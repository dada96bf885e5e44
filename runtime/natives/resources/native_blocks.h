#pragma once

#include <cstddef>

#include "core/base/bits.h"
#include "core/base/function_ref.h"
#include "core/base/mutex.h"

namespace demi {

class JavaThread;

// The memory that Java code has allocated with Unsafe and not freed. Each block is charged to
// Vm::nativeMemory, and linked into a ring, so that a VM leaves nothing behind in its host.
class NativeBlocks : Pinned {
 public:
  ~NativeBlocks();

  // As realloc: nullptr if there is no memory, and then `address` is still good. It may collect.
  void* reallocate(JavaThread& thread, void* address, size_t size);
  void free(JavaThread& thread, void* address);
  // In a pause.
  void forEach(FunctionRef<void(Bytes)> visit) const;

 private:
  // It lies just before the block.
  struct alignas(std::max_align_t) Header {
    Header* previous;
    Header* next;
    size_t total;  // with the header
  };

  static Header* headerOf(void* address) { return static_cast<Header*>(address) - 1; }
  void attach(Header* header, size_t total);
  Header* detach(void* address);

  Mutex mutex_;
  Header ring_{.previous = &ring_, .next = &ring_};
};

}  // namespace demi
