#include "runtime/natives/zip/zlib_buffers.h"

namespace demi {
namespace {

template <uLong (*update)(uLong, const Bytef*, uInt)>
struct Checksum {
  static int32_t of(JavaThread& thread, int32_t sum, ZlibBuffer bytes) {
    return static_cast<int32_t>(checksumInSlices(thread, update, static_cast<uint32_t>(sum), bytes));
  }
  static int32_t ofByte(JavaThread& /*thread*/, int32_t sum, int32_t value) {
    const auto byte = static_cast<uint8_t>(value);
    return static_cast<int32_t>(update(static_cast<uint32_t>(sum), &byte, 1));
  }
  static int32_t ofArray(JavaThread& thread, int32_t sum, const Handle& array, int32_t offset,
                         int32_t length) {
    return of(thread, sum, {array, offset, length});
  }
  static int32_t ofMemory(JavaThread& thread, int32_t sum, int64_t address, int32_t offset, int32_t length) {
    return of(thread, sum, {address + offset, length});
  }
};

}  // namespace

DEMI_NATIVES(Crc32, "java/util/zip/CRC32") = {
    {"update", "(II)I", kNative<Checksum<crc32>::ofByte>},
    {"updateBytes0", "(I[BII)I", kNative<Checksum<crc32>::ofArray>},
    {"updateByteBuffer0", "(IJII)I", kNative<Checksum<crc32>::ofMemory>},
};

DEMI_NATIVES(Adler32, "java/util/zip/Adler32") = {
    {"update", "(II)I", kNative<Checksum<adler32>::ofByte>},
    {"updateBytes", "(I[BII)I", kNative<Checksum<adler32>::ofArray>},
    {"updateByteBuffer", "(IJII)I", kNative<Checksum<adler32>::ofMemory>},
};

}  // namespace demi
