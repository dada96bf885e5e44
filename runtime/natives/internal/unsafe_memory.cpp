// Unsafe's memory outside the heap, and its bulk operations. Java has checked their arguments.
#include <algorithm>
#include <cstring>

#include "runtime/natives/internal/unsafe.h"
#include "runtime/natives/native.h"
#include "runtime/natives/resources/native_blocks.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

int64_t reallocateMemory(JavaThread& thread, const Handle& /*unsafe*/, int64_t address, int64_t size) {
  return std::bit_cast<int64_t>(
      thread.vm.nativeBlocks().reallocate(thread, std::bit_cast<void*>(address), size));
}

int64_t allocateMemory(JavaThread& thread, const Handle& unsafe, int64_t size) {
  return reallocateMemory(thread, unsafe, 0, size);
}

void freeNativeMemory(JavaThread& thread, BareRef /*unsafe*/, int64_t address) {
  thread.vm.nativeBlocks().free(thread, std::bit_cast<void*>(address));
}

// A multiple of every element's size.
constexpr int64_t kBulkSlice = 4 * kMB;

// Polls between the slices, and objects may move then.
template <class Action>
void inSlices(JavaThread& thread, int64_t size, bool isBackward, const Action& action) {
  for (int64_t done = 0; done < size; done += kBulkSlice) {
    if (done != 0) thread.poll();
    const int64_t count = std::min(size - done, kBulkSlice);
    action(isBackward ? size - done - count : done, count);
  }
}

void setMemory(JavaThread& thread, BareRef /*unsafe*/, const Handle& object, int64_t offset, int64_t size,
               int8_t value) {
  inSlices(thread, size, false, [&](int64_t start, int64_t count) {
    const NoSafepointScope noSafepoint;
    std::memset(unsafeAddress<void>(thread, object.ref(), offset + start, noSafepoint), value, count);
  });
}

template <class T>
void swapInPlace(std::byte* start, int64_t size) {
  for (std::byte* at = start; at < start + size; at += sizeof(T)) {
    storeUnaligned(at, std::byteswap(loadUnaligned<T>(at)));
  }
}

void copySwapMemory(JavaThread& thread, BareRef /*unsafe*/, const Handle& source, int64_t sourceOffset,
                    const Handle& destination, int64_t destinationOffset, int64_t size, int64_t elementSize) {
  const bool isBackward =
      source == destination && destinationOffset > sourceOffset && destinationOffset - sourceOffset < size;
  inSlices(thread, size, isBackward, [&](int64_t start, int64_t count) {
    const NoSafepointScope noSafepoint;
    auto* copy = unsafeAddress<std::byte>(thread, destination.ref(), destinationOffset + start, noSafepoint);
    std::memmove(copy, unsafeAddress<void>(thread, source.ref(), sourceOffset + start, noSafepoint), count);
    switch (elementSize) {
      case 1: break;
      case 2: swapInPlace<uint16_t>(copy, count); break;
      case 4: swapInPlace<uint32_t>(copy, count); break;
      default: swapInPlace<uint64_t>(copy, count); break;
    }
  });
}

void copyMemory(JavaThread& thread, BareRef unsafe, BareRef source, int64_t sourceOffset, BareRef destination,
                int64_t destinationOffset, int64_t size) {
  // Most copies are small, and handles would be a good part of their cost.
  if (size <= kBulkSlice) {
    const NoSafepointScope noSafepoint;
    std::memmove(unsafeAddress<void>(thread, destination, destinationOffset, noSafepoint),
                 unsafeAddress<void>(thread, source, sourceOffset, noSafepoint), size);
  } else {
    copySwapMemory(thread, unsafe, {thread, source}, sourceOffset, {thread, destination}, destinationOffset,
                   size, 1);
  }
}

}  // namespace

DEMI_NATIVES(UnsafeMemory, "jdk/internal/misc/Unsafe") = {
    {"allocateMemory0", "(J)J", kNative<allocateMemory>},
    {"reallocateMemory0", "(JJ)J", kNative<reallocateMemory>},
    {"freeMemory0", "(J)V", kNative<freeNativeMemory>},
    {"setMemory0", "(Ljava/lang/Object;JJB)V", kNative<setMemory>},
    {"copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V", kNative<copyMemory>},
    {"copySwapMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V", kNative<copySwapMemory>},
};

}  // namespace demi
