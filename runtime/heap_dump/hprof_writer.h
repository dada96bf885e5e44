#pragma once

#include <bit>
#include <concepts>
#include <string>

#include "core/base/pinned.h"

struct gzFile_s;

namespace demi {

// The framing of an HPROF file: a header, and then records, each with a tag and a length. The records of the
// kind "segment" hold the heap, as a run of items. Numbers are big-endian.
//
// After a failure it writes nothing more, and finish() tells why.
class HprofWriter : Pinned {
 public:
  // Names an object, a piece of text or a frame.
  using Id = uint64_t;
  enum class Record : uint8_t { Text = 1, LoadClass = 2, Frame = 4, Trace = 5, Segment = 0x1c, End = 0x2c };

  // Takes over the descriptor. A `gzipLevel` of 0 does not compress.
  HprofWriter(int descriptor, int gzipLevel);
  ~HprofWriter();

  // The caller then puts `length` bytes.
  void beginRecord(Record tag, size_t length);
  // The caller then puts the rest of the item. One that may be large must tell its `length`, tag included.
  void beginItem(uint8_t tag, size_t length = 0);

  template <std::unsigned_integral... Numbers>
  void put(Numbers... numbers) {
    (putBigEndian(numbers), ...);
    if (buffer_.size() >= kBufferSize && !isInSegment()) drain();
  }
  void putText(std::string_view text) { buffer_ += text; }

  void fail(int error);
  bool hasFailed() const { return error_ != 0; }
  // Ends the file and closes it. Returns 0, or the errno of the first failure.
  int finish();

 private:
  static constexpr size_t kBufferSize = size_t{1} << 18;
  static_assert(std::endian::native == std::endian::little);

  template <class Number>
  void putBigEndian(Number number) {
    number = std::byteswap(number);
    buffer_.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }
  bool isInSegment() const { return segmentStart_ != 0; }
  void endSegment();
  void drain();

  gzFile_s* file_;
  std::string buffer_;
  size_t segmentStart_ = 0;  // in the buffer, where a segment of small items stays until its length is known
  int error_ = 0;
};

}  // namespace demi
