#include "runtime/natives/zip/zlib_buffers.h"
#include "runtime/support/fields.h"

namespace demi {
namespace {

using Inflation = ZlibNatives<inflateSetDictionary, inflateReset, inflateEnd>;

int64_t newInflater(JavaThread& thread, bool isRaw) {
  return Inflation::create(
      thread, [&](z_stream* stream) { return inflateInit2(stream, isRaw ? -MAX_WBITS : MAX_WBITS); });
}

int64_t inflateSome(JavaThread& thread, const Handle& inflater, const ZlibStep& step) {
  constexpr std::string_view kDataFormat = "java/util/zip/DataFormatException";
  const int status = inflate(&step.stream, Z_SYNC_FLUSH);
  if (status == Z_MEM_ERROR) throwNew(thread, errors::kOutOfMemory);
  if (status == Z_DATA_ERROR || status == Z_STREAM_ERROR) {
    setField(inflater, "inputConsumed", step.consumed());
    setField(inflater, "outputConsumed", step.produced());
    if (step.stream.msg == nullptr) throwNew(thread, kDataFormat);
    throwNew(thread, kDataFormat, "{}", step.stream.msg);
  }
  return step.packed(status, status == Z_NEED_DICT);
}

int64_t inflateArrayToArray(JavaThread& thread, const Handle& inflater, int64_t stream, const Handle& input,
                            int32_t inputOffset, int32_t inputLength, const Handle& output,
                            int32_t outputOffset, int32_t outputLength) {
  return inflateSome(
      thread, inflater,
      {stream, zlibBuffer(input, inputOffset, inputLength), zlibBuffer(output, outputOffset, outputLength)});
}

int64_t inflateArrayToMemory(JavaThread& thread, const Handle& inflater, int64_t stream, const Handle& input,
                             int32_t inputOffset, int32_t inputLength, int64_t output, int32_t outputLength) {
  return inflateSome(thread, inflater,
                     {stream, zlibBuffer(input, inputOffset, inputLength), zlibBuffer(output, outputLength)});
}

int64_t inflateMemoryToArray(JavaThread& thread, const Handle& inflater, int64_t stream, int64_t input,
                             int32_t inputLength, const Handle& output, int32_t outputOffset,
                             int32_t outputLength) {
  return inflateSome(
      thread, inflater,
      {stream, zlibBuffer(input, inputLength), zlibBuffer(output, outputOffset, outputLength)});
}

int64_t inflateMemoryToMemory(JavaThread& thread, const Handle& inflater, int64_t stream, int64_t input,
                              int32_t inputLength, int64_t output, int32_t outputLength) {
  return inflateSome(thread, inflater,
                     {stream, zlibBuffer(input, inputLength), zlibBuffer(output, outputLength)});
}

constexpr auto kInflaterMethods = std::to_array<NativeMethod>({
    {"initIDs", "()V", doNothing},
    {"init", "(Z)J", kNative<newInflater>},
    {"setDictionary", "(J[BII)V", kNative<Inflation::dictionaryInArray>},
    {"setDictionaryBuffer", "(JJI)V", kNative<Inflation::dictionaryInMemory>},
    {"inflateBytesBytes", "(J[BII[BII)J", kNative<inflateArrayToArray>},
    {"inflateBytesBuffer", "(J[BIIJI)J", kNative<inflateArrayToMemory>},
    {"inflateBufferBytes", "(JJI[BII)J", kNative<inflateMemoryToArray>},
    {"inflateBufferBuffer", "(JJIJI)J", kNative<inflateMemoryToMemory>},
    {"getAdler", "(J)I", kNative<Inflation::checksum>},
    {"reset", "(J)V", kNative<Inflation::restart>},
    {"end", "(J)V", kNative<Inflation::destroy>},
});

}  // namespace

extern constinit const NativeClass kInflaterNatives{"java/util/zip/Inflater", kInflaterMethods};

}  // namespace demi
