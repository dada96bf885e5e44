#include "runtime/natives/zip/zlib_buffers.h"

namespace demi {
namespace {

template <uLong (*update)(uLong, const Bytef*, uInt)>
struct Checksum {
  static int32_t of(int32_t sum, ZlibBuffer bytes) {
    return static_cast<int32_t>(update(static_cast<uint32_t>(sum), bytes.data(), bytes.size()));
  }
  static int32_t ofByte(JavaThread& /*thread*/, int32_t sum, int32_t value) {
    auto byte = static_cast<uint8_t>(value);
    return of(sum, {&byte, 1});
  }
  static int32_t ofArray(JavaThread& /*thread*/, int32_t sum, const Handle& array, int32_t offset,
                         int32_t length) {
    return of(sum, zlibBuffer(array, offset, length));
  }
  static int32_t ofMemory(JavaThread& /*thread*/, int32_t sum, int64_t address, int32_t offset,
                          int32_t length) {
    return of(sum, zlibBuffer(address + offset, length));
  }
};

constexpr auto kCrc32Methods = std::to_array<NativeMethod>({
    {"update", "(II)I", kNative<Checksum<crc32>::ofByte>},
    {"updateBytes0", "(I[BII)I", kNative<Checksum<crc32>::ofArray>},
    {"updateByteBuffer0", "(IJII)I", kNative<Checksum<crc32>::ofMemory>},
});

constexpr auto kAdler32Methods = std::to_array<NativeMethod>({
    {"update", "(II)I", kNative<Checksum<adler32>::ofByte>},
    {"updateBytes", "(I[BII)I", kNative<Checksum<adler32>::ofArray>},
    {"updateByteBuffer", "(IJII)I", kNative<Checksum<adler32>::ofMemory>},
});

}  // namespace

extern constinit const NativeClass kCrc32Natives{"java/util/zip/CRC32", kCrc32Methods};
extern constinit const NativeClass kAdler32Natives{"java/util/zip/Adler32", kAdler32Methods};

}  // namespace demi
