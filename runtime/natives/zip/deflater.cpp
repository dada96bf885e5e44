// Deflating a large array in slices must give the very bytes and counts that one call would. zlib itself
// takes input in pieces, whenever its window has room, so each slice is one such piece.
#include "runtime/natives/zip/idle_streams.h"
#include "runtime/natives/zip/zlib_buffers.h"

namespace demi {
namespace {

constexpr uint32_t kWindowSize = 1 << MAX_WBITS;
constexpr uint32_t kAllOfIt = UINT32_MAX;

struct DeflateStream : z_stream {
  // By zconf.h's formula, with the state itself.
  static constexpr size_t kBytes = 264 * kKB;

  int level = 0;
  int strategy = 0;
  bool isRaw = false;
  // The count of input at the start of zlib's window, give or take whole window sizes.
  uLong windowOrigin = 0;

  int useDictionary(JavaThread& thread, ZlibBuffer dictionary) {
    // zlib keeps only the end of a long one, and adds what it is given to the checksum that it has. An empty
    // one changes nothing, and shows whether it is too late for any.
    if (dictionary.size() > kWindowSize && !isRaw) {
      if (const int status = setDictionary(dictionary.first(0)); status != Z_OK) return status;
      const uint32_t headSize = dictionary.size() - kWindowSize;
      adler = checksumInSlices(thread, adler32, adler, dictionary.first(headSize));
      dictionary.skip(headSize);
    }
    return setDictionary(dictionary);
  }
  int setDictionary(ZlibBuffer dictionary) {
    const NoSafepointScope noSafepoint;
    return deflateSetDictionary(this, dictionary.data(noSafepoint), dictionary.size());
  }
  void reset() { deflateReset(this); }
  void end() { deflateEnd(this); }

  // How much zlib would take next. Its buffer is two windows long, and when that is nearly used up it drops
  // the older one.
  uint32_t nextPiece() {
    constexpr uint32_t kLookahead = 262;
    uInt filled = 0;
    deflateGetDictionary(this, nullptr, &filled);
    if (filled < kWindowSize) windowOrigin = total_in - filled;
    const auto rest = static_cast<uint32_t>(kWindowSize - ((total_in - windowOrigin) % kWindowSize));
    return filled < kWindowSize || rest < kLookahead ? rest + kWindowSize : rest;
  }

  // How much of the input to deflate before the next poll, or 0 if the rest takes little time.
  uint32_t nextSlice(const ZlibStep& step) {
    // Level 0 copies straight to the output, in blocks that are as long as both buffers and the format allow.
    constexpr uint32_t kStoredSlice = 16 * 65'535;
    if (level == Z_NO_COMPRESSION)
      return std::min(step.input.size(), step.output.size()) > 2 * kStoredSlice ? kStoredSlice : 0;
    const uint32_t piece = nextPiece();
    return step.input.size() > piece ? piece : 0;
  }
};

using Deflation = ZlibNatives<DeflateStream>;

// Deflates all but the last slice. False if the output is full before then.
bool deflateLeadingSlices(JavaThread& thread, DeflateStream& stream, ZlibStep& step) {
  while (const uint32_t size = stream.nextSlice(step)) {
    // The last call meets the same error, and reports it.
    if (step.slice(stream, size, kAllOfIt, [&] { return deflate(&stream, Z_NO_FLUSH); }) != Z_OK) break;
    if (step.output.size() == 0) return false;
    thread.poll();
  }
  return true;
}

// zlib first deflates all the input in the old way, if that differs enough from the new one. Given no room
// for output, it either makes the change or says that it needs some.
int changeParameters(JavaThread& thread, DeflateStream& stream, ZlibStep& step, int level, int strategy) {
  const auto change = [&] { return deflateParams(&stream, level, strategy); };
  int status = stream.nextSlice(step) != 0 ? step.slice(stream, kAllOfIt, 0, change) : Z_BUF_ERROR;
  if (status == Z_BUF_ERROR && deflateLeadingSlices(thread, stream, step))
    status = step.slice(stream, kAllOfIt, kAllOfIt, change);
  if (status == Z_OK) {
    stream.level = level;
    stream.strategy = strategy;
  }
  return status;
}

// `change` is 0, or 1 | strategy << 1 | level << 3. The result's flag says that the change is still to be
// made.
int64_t deflateSome(JavaThread& thread, int64_t address, ZlibStep step, int32_t flush, int32_t change) {
  DeflateStream& stream = *pointerAt<DeflateStream>(address);
  int status = Z_OK;
  if (change != 0) {
    status = changeParameters(thread, stream, step, change >> 3, (change >> 1) & 3);
  } else if (deflateLeadingSlices(thread, stream, step)) {
    status = step.slice(stream, kAllOfIt, kAllOfIt, [&] { return deflate(&stream, flush); });
  }
  if (status == Z_STREAM_ERROR)
    throwNew(thread, errors::kInternal, "zlib refused to deflate: {}", zError(status));
  return step.packed(status, change != 0 && status == Z_BUF_ERROR);
}

int64_t deflateArrayToArray(JavaThread& thread, const Handle& /*self*/, int64_t stream, const Handle& input,
                            int32_t inputOffset, int32_t inputLength, const Handle& output,
                            int32_t outputOffset, int32_t outputLength, int32_t flush, int32_t change) {
  return deflateSome(thread, stream,
                     {{input, inputOffset, inputLength}, {output, outputOffset, outputLength}}, flush,
                     change);
}

int64_t deflateArrayToMemory(JavaThread& thread, const Handle& /*self*/, int64_t stream, const Handle& input,
                             int32_t inputOffset, int32_t inputLength, int64_t output, int32_t outputLength,
                             int32_t flush, int32_t change) {
  return deflateSome(thread, stream, {{input, inputOffset, inputLength}, {output, outputLength}}, flush,
                     change);
}

int64_t deflateMemoryToArray(JavaThread& thread, const Handle& /*self*/, int64_t stream, int64_t input,
                             int32_t inputLength, const Handle& output, int32_t outputOffset,
                             int32_t outputLength, int32_t flush, int32_t change) {
  return deflateSome(thread, stream, {{input, inputLength}, {output, outputOffset, outputLength}}, flush,
                     change);
}

int64_t deflateMemoryToMemory(JavaThread& thread, const Handle& /*self*/, int64_t stream, int64_t input,
                              int32_t inputLength, int64_t output, int32_t outputLength, int32_t flush,
                              int32_t change) {
  return deflateSome(thread, stream, {{input, inputLength}, {output, outputLength}}, flush, change);
}

}  // namespace

int64_t newDeflater(JavaThread& thread, int32_t level, int32_t strategy, bool isRaw) {
  constexpr int kDefaultMemoryLevel = 8;
  return Deflation::create(thread, [&](DeflateStream& stream) {
    stream.level = level;
    stream.strategy = strategy;
    stream.isRaw = isRaw;
    return deflateInit2(&stream, level, Z_DEFLATED, isRaw ? -MAX_WBITS : MAX_WBITS, kDefaultMemoryLevel,
                        strategy);
  });
}

std::optional<ZlibSettings> settingsOfIdleDeflater(int64_t address) {
  DeflateStream& stream = *pointerAt<DeflateStream>(address);
  uInt dictionarySize = 0;
  deflateGetDictionary(&stream, nullptr, &dictionarySize);
  if (stream.total_in != 0 || stream.total_out != 0 || dictionarySize != 0) return std::nullopt;
  return ZlibSettings{.level = stream.level, .strategy = stream.strategy, .isRaw = stream.isRaw};
}

DEMI_NATIVES(Deflater, "java/util/zip/Deflater") = {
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
};

}  // namespace demi
