#pragma once

#include <zlib.h>

#include <memory>

#include "core/base/function_ref.h"
#include "runtime/natives/io/host_path.h"
#include "runtime/natives/io/host_resources.h"
#include "runtime/natives/native.h"
#include "runtime/support/exceptions.h"

// zlib works on Java's arrays in place, with no safepoint meanwhile. Java has checked the bounds.
namespace demi {

using ZlibBuffer = std::span<uint8_t>;

inline ZlibBuffer zlibBuffer(const Handle& array, int32_t offset, int32_t length) {
  return array.elements<uint8_t>().subspan(offset, length);
}
inline ZlibBuffer zlibBuffer(int64_t address, int32_t length) {
  return {pointerAt<uint8_t>(address), static_cast<size_t>(length)};
}

// One call of inflate or deflate, on the stream whose address Java holds.
class ZlibStep {
 public:
  ZlibStep(int64_t address, ZlibBuffer input, ZlibBuffer output)
      : stream(*pointerAt<z_stream>(address)), input_(input), output_(output) {
    stream.next_in = input.data();
    stream.avail_in = input.size();
    stream.next_out = output.data();
    stream.avail_out = output.size();
  }

  z_stream& stream;

  int32_t consumed() const { return static_cast<int32_t>(input_.size() - stream.avail_in); }
  int32_t produced() const { return static_cast<int32_t>(output_.size() - stream.avail_out); }
  // Both counts in 31 bits each, whether the stream has ended, and a flag whose meaning is the caller's.
  int64_t packed(int status, bool flag) const {
    return static_cast<int64_t>(static_cast<uint64_t>(consumed()) | static_cast<uint64_t>(produced()) << 31 |
                                uint64_t{status == Z_STREAM_END} << 62 | uint64_t{flag} << 63);
  }

 private:
  ZlibBuffer input_;
  ZlibBuffer output_;
};

// The natives that Inflater and Deflater have in common.
template <int (*setDictionary)(z_stream*, const Bytef*, uInt), int (*reset)(z_stream*), int (*end)(z_stream*)>
struct ZlibNatives {
  // `initialize` returns zlib's status.
  static int64_t create(JavaThread& thread, FunctionRef<int(z_stream*)> initialize) {
    auto stream = std::make_unique<z_stream>();
    const int status = initialize(stream.get());
    if (status == Z_MEM_ERROR) throwNew(thread, errors::kOutOfMemory);
    if (status != Z_OK) throwNew(thread, errors::kIllegalArgument);
    return HostResources::of(thread).adopt(stream.release(), [](void* owned, size_t /*size*/) {
      end(static_cast<z_stream*>(owned));
      delete static_cast<z_stream*>(owned);
    });
  }
  static void destroy(JavaThread& thread, int64_t stream) { HostResources::of(thread).release(stream); }
  static void restart(JavaThread& /*thread*/, int64_t stream) { reset(pointerAt<z_stream>(stream)); }
  static int32_t checksum(JavaThread& /*thread*/, int64_t stream) {
    return static_cast<int32_t>(pointerAt<z_stream>(stream)->adler);
  }

  static void useDictionary(JavaThread& thread, int64_t stream, ZlibBuffer dictionary) {
    if (setDictionary(pointerAt<z_stream>(stream), dictionary.data(), dictionary.size()) != Z_OK) {
      throwNew(thread, errors::kIllegalArgument);
    }
  }
  static void dictionaryInArray(JavaThread& thread, int64_t stream, const Handle& array, int32_t offset,
                                int32_t length) {
    useDictionary(thread, stream, zlibBuffer(array, offset, length));
  }
  static void dictionaryInMemory(JavaThread& thread, int64_t stream, int64_t address, int32_t length) {
    useDictionary(thread, stream, zlibBuffer(address, length));
  }
};

}  // namespace demi
