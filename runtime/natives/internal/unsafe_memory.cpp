// Unsafe's memory outside the heap, and its bulk operations. Java has checked their arguments.
#include <cstdlib>

#include "runtime/natives/internal/unsafe.h"
#include "runtime/natives/native.h"
#include "runtime/vm.h"

namespace demi {
namespace {

// What Java has allocated and not freed, so that a VM leaves nothing behind in its host.
class NativeBlocks : Pinned {
 public:
  ~NativeBlocks() {
    while (ring_.next != &ring_) std::free(detach(ring_.next + 1));
  }

  // As realloc: nullptr if there is no memory, and then `address` is still good.
  void* reallocate(void* address, size_t size) {
    Header* old = detach(address);
    auto* header = static_cast<Header*>(std::realloc(old, sizeof(Header) + size));
    if (header == nullptr) {
      if (old != nullptr) attach(old);
      return nullptr;
    }
    attach(header);
    return header + 1;
  }

  void free(void* address) { std::free(detach(address)); }

 private:
  struct Header {
    Header* previous;
    Header* next;
  };
  static_assert(sizeof(Header) % alignof(std::max_align_t) == 0);

  void attach(Header* header) {
    const Lock lock(mutex_);
    *header = {.previous = &ring_, .next = ring_.next};
    ring_.next->previous = header;
    ring_.next = header;
  }

  Header* detach(void* address) {
    if (address == nullptr) return nullptr;
    Header* header = static_cast<Header*>(address) - 1;
    const Lock lock(mutex_);
    header->previous->next = header->next;
    header->next->previous = header->previous;
    return header;
  }

  Mutex mutex_;
  Header ring_{.previous = &ring_, .next = &ring_};
};

int64_t reallocateMemory(JavaThread& thread, Ref /*unsafe*/, int64_t address, int64_t size) {
  return std::bit_cast<int64_t>(
      thread.vm.local<NativeBlocks>().reallocate(std::bit_cast<void*>(address), size));
}

int64_t allocateMemory(JavaThread& thread, Ref unsafe, int64_t size) {
  return reallocateMemory(thread, unsafe, 0, size);
}

void freeNativeMemory(JavaThread& thread, Ref /*unsafe*/, int64_t address) {
  thread.vm.local<NativeBlocks>().free(std::bit_cast<void*>(address));
}

void setMemory(JavaThread& thread, Ref /*unsafe*/, Ref object, int64_t offset, int64_t size, int8_t value) {
  std::memset(unsafeAddress<void>(thread, object, offset), value, size);
}

void copyMemory(JavaThread& thread, Ref /*unsafe*/, Ref source, int64_t sourceOffset, Ref destination,
                int64_t destinationOffset, int64_t size) {
  std::memmove(unsafeAddress<void>(thread, destination, destinationOffset),
               unsafeAddress<void>(thread, source, sourceOffset), size);
}

template <class T>
void swapInPlace(std::byte* start, int64_t size) {
  for (std::byte* at = start; at < start + size; at += sizeof(T)) {
    storeUnaligned(at, std::byteswap(loadUnaligned<T>(at)));
  }
}

void copySwapMemory(JavaThread& thread, Ref unsafe, Ref source, int64_t sourceOffset, Ref destination,
                    int64_t destinationOffset, int64_t size, int64_t elementSize) {
  copyMemory(thread, unsafe, source, sourceOffset, destination, destinationOffset, size);
  auto* copy = unsafeAddress<std::byte>(thread, destination, destinationOffset);
  switch (elementSize) {
    case 2: swapInPlace<uint16_t>(copy, size); break;
    case 4: swapInPlace<uint32_t>(copy, size); break;
    default: swapInPlace<uint64_t>(copy, size); break;
  }
}

constexpr auto kUnsafeMemoryMethods = std::to_array<NativeMethod>({
    {"allocateMemory0", "(J)J", kNative<allocateMemory>},
    {"reallocateMemory0", "(JJ)J", kNative<reallocateMemory>},
    {"freeMemory0", "(J)V", kNative<freeNativeMemory>},
    {"setMemory0", "(Ljava/lang/Object;JJB)V", kNative<setMemory>},
    {"copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V", kNative<copyMemory>},
    {"copySwapMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V", kNative<copySwapMemory>},
});

}  // namespace

extern constinit const NativeClass kUnsafeMemoryNatives{kUnsafeClass, kUnsafeMemoryMethods};

}  // namespace demi
