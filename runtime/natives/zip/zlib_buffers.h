#pragma once

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "core/base/function_ref.h"
#include "runtime/natives/addresses.h"
#include "runtime/natives/native.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"

// zlib works on Java's arrays in place. Long work is cut into slices, with a poll between them, at which the
// arrays may move. Java has checked the bounds.
namespace demi {

// What is left of a range in an array, or outside the heap.
class ZlibBuffer {
 public:
  ZlibBuffer(const Handle& array, int32_t offset, int32_t length)
      : array_(&array), start_(offset), size_(length) {}
  ZlibBuffer(int64_t address, int32_t length) : start_(address), size_(length) {}

  uint8_t* data(const NoSafepointScope& open) const {
    return array_ != nullptr ? array_->elements<uint8_t>().data().raw(open) + start_
                             : pointerAt<uint8_t>(start_);
  }
  uint32_t size() const { return size_; }
  ZlibBuffer first(uint32_t count) const {
    ZlibBuffer head = *this;
    head.size_ = count;
    return head;
  }
  void skip(uint32_t count) {
    start_ += count;
    size_ -= count;
  }

 private:
  const Handle* array_ = nullptr;
  int64_t start_;
  uint32_t size_;
};

// Continues a checksum such as crc32 over all of `bytes`.
inline uLong checksumInSlices(JavaThread& thread, uLong (*update)(uLong, const Bytef*, uInt), uLong sum,
                              ZlibBuffer bytes) {
  constexpr uint32_t kSlice = kMB;
  for (;; thread.poll()) {
    const NoSafepointScope noSafepoint;
    const uint32_t count = std::min(bytes.size(), kSlice);
    sum = update(sum, bytes.data(noSafepoint), count);
    bytes.skip(count);
    if (bytes.size() == 0) return sum;
  }
}

// One of Java's calls to inflate or deflate.
class ZlibStep {
 public:
  ZlibStep(ZlibBuffer from, ZlibBuffer to)
      : input(from), output(to), inputSize_(from.size()), outputSize_(to.size()) {}

  ZlibBuffer input;
  ZlibBuffer output;

  // Runs `call` on at most this much of each buffer, and returns its status.
  int slice(z_stream& stream, uint32_t inputLimit, uint32_t outputLimit, FunctionRef<int()> call) {
    const NoSafepointScope noSafepoint;
    const uint32_t offered = stream.avail_in = std::min(input.size(), inputLimit);
    const uint32_t room = stream.avail_out = std::min(output.size(), outputLimit);
    stream.next_in = input.data(noSafepoint);
    stream.next_out = output.data(noSafepoint);
    const int status = call();
    input.skip(offered - stream.avail_in);
    output.skip(room - stream.avail_out);
    return status;
  }

  int32_t consumed() const { return static_cast<int32_t>(inputSize_ - input.size()); }
  int32_t produced() const { return static_cast<int32_t>(outputSize_ - output.size()); }
  // Both counts in 31 bits each, whether the stream has ended, and a flag whose meaning is the caller's.
  int64_t packed(int status, bool flag) const {
    return static_cast<int64_t>(static_cast<uint64_t>(consumed()) | static_cast<uint64_t>(produced()) << 31 |
                                uint64_t{status == Z_STREAM_END} << 62 | uint64_t{flag} << 63);
  }

 private:
  uint32_t inputSize_;
  uint32_t outputSize_;
};

// The natives that Inflater and Deflater have in common. `Stream` is a z_stream with these members:
//   static constexpr size_t kBytes;  what zlib allocates for it
//   int useDictionary(JavaThread&, ZlibBuffer);
//   void reset();
//   void end();
template <class Stream>
struct ZlibNatives {
  // `initialize` returns zlib's status.
  static int64_t create(JavaThread& thread, FunctionRef<int(Stream&)> initialize) {
    reclaimIfGrown(thread);
    Charge charge(thread, thread.vm.nativeMemory(), Stream::kBytes);
    if (!charge.isGranted()) throwNativeMemoryLimit(thread);
    auto stream = std::make_unique<Stream>();
    const int status = initialize(*stream);
    if (status == Z_MEM_ERROR) throwNew(thread, errors::kOutOfMemory);
    if (status != Z_OK) throwNew(thread, errors::kIllegalArgument);
    const auto release = [](void* owned, size_t /*size*/) {
      std::unique_ptr<Stream>(static_cast<Stream*>(owned))->end();
    };
    charge.keep();
    return thread.vm.hostResources().adopt(stream.release(), {.release = release, .charge = Stream::kBytes});
  }
  static void destroy(JavaThread& thread, int64_t stream) { thread.vm.hostResources().release(stream); }
  static void restart(JavaThread& /*thread*/, int64_t stream) { pointerAt<Stream>(stream)->reset(); }
  static int32_t checksum(JavaThread& /*thread*/, int64_t stream) {
    return static_cast<int32_t>(pointerAt<Stream>(stream)->adler);
  }

  static void useDictionary(JavaThread& thread, int64_t stream, ZlibBuffer dictionary) {
    if (pointerAt<Stream>(stream)->useDictionary(thread, dictionary) != Z_OK)
      throwNew(thread, errors::kIllegalArgument);
  }
  static void dictionaryInArray(JavaThread& thread, int64_t stream, const Handle& array, int32_t offset,
                                int32_t length) {
    useDictionary(thread, stream, {array, offset, length});
  }
  static void dictionaryInMemory(JavaThread& thread, int64_t stream, int64_t address, int32_t length) {
    useDictionary(thread, stream, {address, length});
  }
};

}  // namespace demi
