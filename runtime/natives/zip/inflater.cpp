#include "runtime/natives/zip/idle_streams.h"
#include "runtime/natives/zip/zlib_buffers.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

struct InflateStream : z_stream {
  // The window, and the state itself.
  static constexpr size_t kBytes = 40 * kKB;

  bool isRaw = false;

  int useDictionary(JavaThread& /*thread*/, ZlibBuffer dictionary) {
    const NoSafepointScope noSafepoint;
    return inflateSetDictionary(this, dictionary.data(noSafepoint), dictionary.size());
  }
  void reset() { inflateReset(this); }
  void end() { inflateEnd(this); }
};

using Inflation = ZlibNatives<InflateStream>;

// Both sides are bounded: a little input can make much output, and much input can make none.
int inflateInSlices(JavaThread& thread, z_stream& stream, ZlibStep& step) {
  constexpr uint32_t kInputSlice = 128 * kKB;
  constexpr uint32_t kOutputSlice = kMB;
  for (;; thread.poll()) {
    const int status =
        step.slice(stream, kInputSlice, kOutputSlice, [&] { return inflate(&stream, Z_SYNC_FLUSH); });
    const bool wasCutShort = (stream.avail_in == 0 && step.input.size() != 0) ||
                             (stream.avail_out == 0 && step.output.size() != 0);
    if (status != Z_OK || !wasCutShort) return status;
  }
}

int64_t inflateSome(JavaThread& thread, const Handle& inflater, int64_t address, ZlibStep step) {
  z_stream& stream = *pointerAt<InflateStream>(address);
  const int status = inflateInSlices(thread, stream, step);
  if (status == Z_MEM_ERROR) throwNew(thread, errors::kOutOfMemory);
  if (status == Z_DATA_ERROR || status == Z_STREAM_ERROR) {
    setField(inflater, jdk::kInflaterInputConsumed, step.consumed());
    setField(inflater, jdk::kInflaterOutputConsumed, step.produced());
    if (stream.msg == nullptr) throwNew(thread, errors::kDataFormat);
    throwNew(thread, errors::kDataFormat, "{}", stream.msg);
  }
  return step.packed(status, status == Z_NEED_DICT);
}

int64_t inflateArrayToArray(JavaThread& thread, const Handle& inflater, int64_t stream, const Handle& input,
                            int32_t inputOffset, int32_t inputLength, const Handle& output,
                            int32_t outputOffset, int32_t outputLength) {
  return inflateSome(thread, inflater, stream,
                     {{input, inputOffset, inputLength}, {output, outputOffset, outputLength}});
}

int64_t inflateArrayToMemory(JavaThread& thread, const Handle& inflater, int64_t stream, const Handle& input,
                             int32_t inputOffset, int32_t inputLength, int64_t output, int32_t outputLength) {
  return inflateSome(thread, inflater, stream, {{input, inputOffset, inputLength}, {output, outputLength}});
}

int64_t inflateMemoryToArray(JavaThread& thread, const Handle& inflater, int64_t stream, int64_t input,
                             int32_t inputLength, const Handle& output, int32_t outputOffset,
                             int32_t outputLength) {
  return inflateSome(thread, inflater, stream, {{input, inputLength}, {output, outputOffset, outputLength}});
}

int64_t inflateMemoryToMemory(JavaThread& thread, const Handle& inflater, int64_t stream, int64_t input,
                              int32_t inputLength, int64_t output, int32_t outputLength) {
  return inflateSome(thread, inflater, stream, {{input, inputLength}, {output, outputLength}});
}

}  // namespace

int64_t newInflater(JavaThread& thread, bool isRaw) {
  return Inflation::create(thread, [&](InflateStream& stream) {
    stream.isRaw = isRaw;
    return inflateInit2(&stream, isRaw ? -MAX_WBITS : MAX_WBITS);
  });
}

std::optional<ZlibSettings> settingsOfIdleInflater(int64_t address) {
  InflateStream& stream = *pointerAt<InflateStream>(address);
  uInt dictionarySize = 0;
  inflateGetDictionary(&stream, nullptr, &dictionarySize);
  if (stream.total_in != 0 || stream.total_out != 0 || dictionarySize != 0) return std::nullopt;
  return ZlibSettings{.isRaw = stream.isRaw};
}

DEMI_NATIVES(Inflater, "java/util/zip/Inflater") = {
    {"initIDs", "()V", kDoNothing},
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
};

}  // namespace demi
