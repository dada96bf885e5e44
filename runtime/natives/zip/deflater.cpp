#include "runtime/natives/zip/zlib_buffers.h"

namespace demi {
namespace {

using Deflation = ZlibNatives<deflateSetDictionary, deflateReset, deflateEnd>;

int64_t newDeflater(JavaThread& thread, int32_t level, int32_t strategy, bool isRaw) {
  constexpr int kDefaultMemoryLevel = 8;
  return Deflation::create(thread, [&](z_stream* stream) {
    return deflateInit2(stream, level, Z_DEFLATED, isRaw ? -MAX_WBITS : MAX_WBITS, kDefaultMemoryLevel,
                        strategy);
  });
}

// `change` is 0, or 1 | strategy << 1 | level << 3. The result's flag says that the change is still to be
// made.
int64_t deflateSome(JavaThread& thread, const ZlibStep& step, int32_t flush, int32_t change) {
  const int status = change != 0 ? deflateParams(&step.stream, change >> 3, (change >> 1) & 3)
                                 : deflate(&step.stream, flush);
  if (status == Z_STREAM_ERROR)
    throwNew(thread, errors::kInternal, "zlib refused to deflate: {}", zError(status));
  return step.packed(status, change != 0 && status == Z_BUF_ERROR);
}

int64_t deflateArrayToArray(JavaThread& thread, const Handle& /*self*/, int64_t stream, const Handle& input,
                            int32_t inputOffset, int32_t inputLength, const Handle& output,
                            int32_t outputOffset, int32_t outputLength, int32_t flush, int32_t change) {
  return deflateSome(
      thread,
      {stream, zlibBuffer(input, inputOffset, inputLength), zlibBuffer(output, outputOffset, outputLength)},
      flush, change);
}

int64_t deflateArrayToMemory(JavaThread& thread, const Handle& /*self*/, int64_t stream, const Handle& input,
                             int32_t inputOffset, int32_t inputLength, int64_t output, int32_t outputLength,
                             int32_t flush, int32_t change) {
  return deflateSome(thread,
                     {stream, zlibBuffer(input, inputOffset, inputLength), zlibBuffer(output, outputLength)},
                     flush, change);
}

int64_t deflateMemoryToArray(JavaThread& thread, const Handle& /*self*/, int64_t stream, int64_t input,
                             int32_t inputLength, const Handle& output, int32_t outputOffset,
                             int32_t outputLength, int32_t flush, int32_t change) {
  return deflateSome(thread,
                     {stream, zlibBuffer(input, inputLength), zlibBuffer(output, outputOffset, outputLength)},
                     flush, change);
}

int64_t deflateMemoryToMemory(JavaThread& thread, const Handle& /*self*/, int64_t stream, int64_t input,
                              int32_t inputLength, int64_t output, int32_t outputLength, int32_t flush,
                              int32_t change) {
  return deflateSome(thread, {stream, zlibBuffer(input, inputLength), zlibBuffer(output, outputLength)},
                     flush, change);
}

constexpr auto kDeflaterMethods = std::to_array<NativeMethod>({
    {"init", "(IIZ)J", kNative<newDeflater>},
    {"setDictionary", "(J[BII)V", kNative<Deflation::dictionaryInArray>},
    {"setDictionaryBuffer", "(JJI)V", kNative<Deflation::dictionaryInMemory>},
    {"deflateBytesBytes", "(J[BII[BIIII)J", kNative<deflateArrayToArray>},
    {"deflateBytesBuffer", "(J[BIIJIII)J", kNative<deflateArrayToMemory>},
    {"deflateBufferBytes", "(JJI[BIIII)J", kNative<deflateMemoryToArray>},
    {"deflateBufferBuffer", "(JJIJIII)J", kNative<deflateMemoryToMemory>},
    {"getAdler", "(J)I", kNative<Deflation::checksum>},
    {"reset", "(J)V", kNative<Deflation::restart>},
    {"end", "(J)V", kNative<Deflation::destroy>},
});

}  // namespace

extern constinit const NativeClass kDeflaterNatives{"java/util/zip/Deflater", kDeflaterMethods};

}  // namespace demi
