#include "runtime/heap_dump/hprof_writer.h"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "core/base/clock.h"
#include "core/base/descriptors.h"

namespace demi {

// In the mode "T", zlib passes the bytes on as they are.
HprofWriter::HprofWriter(int descriptor, int gzipLevel)
    : file_(gzdopen(descriptor, gzipLevel == 0 ? "wT" : ('w' + std::to_string(gzipLevel)).c_str())) {
  if (file_ == nullptr) {
    close(descriptor);
    fail(ENOMEM);
  }
  putText("JAVA PROFILE 1.0.2");
  put(uint8_t{0}, uint32_t{sizeof(Id)}, static_cast<uint64_t>(wallClockMillis()));
}

HprofWriter::~HprofWriter() { finish(); }

void HprofWriter::beginRecord(Record tag, size_t length) {
  constexpr uint32_t kMicrosSinceHeader = 0;
  endSegment();
  if (buffer_.size() >= kBufferSize) drain();
  putBigEndian(std::to_underlying(tag));
  putBigEndian(kMicrosSinceHeader);
  putBigEndian(static_cast<uint32_t>(length));
}

void HprofWriter::beginItem(uint8_t tag, size_t length) {
  if (length >= kBufferSize) {
    beginRecord(Record::Segment, length);
  } else if (!isInSegment() || buffer_.size() >= kBufferSize) {
    beginRecord(Record::Segment, 0);
    segmentStart_ = buffer_.size();
  }
  put(tag);
}

void HprofWriter::endSegment() {
  if (!isInSegment()) return;
  const uint32_t length = std::byteswap(static_cast<uint32_t>(buffer_.size() - segmentStart_));
  std::memcpy(&buffer_[std::exchange(segmentStart_, 0) - sizeof(length)], &length, sizeof(length));
}

void HprofWriter::drain() {
  const auto size = static_cast<int64_t>(buffer_.size());
  const auto write = [&] { return gzwrite(file_, buffer_.data(), static_cast<unsigned>(size)); };
  if (!hasFailed() && withoutWriteSignals(size, write) != size) fail(errno);
  buffer_.clear();
}

void HprofWriter::fail(int error) {
  if (!hasFailed()) error_ = error != 0 ? error : EIO;
}

int HprofWriter::finish() {
  if (file_ == nullptr) return error_;
  if (!hasFailed()) {
    beginRecord(Record::End, 0);
    drain();
  }
  if (withoutWriteSignals(Z_OK, [&] { return gzclose(std::exchange(file_, nullptr)); }) != Z_OK) fail(errno);
  return error_;
}

}  // namespace demi
