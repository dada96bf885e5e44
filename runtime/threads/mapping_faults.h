#pragma once

#include <cstddef>
#include <cstdint>

// Touching a page of a mapped file that is no longer there raises SIGBUS, wherever the access is: in compiled
// code, in memmove or in zlib. None of those can throw on the spot. So the file's pages are moved aside,
// zeros take their place, and the access goes on. The file's pages come back as soon as the thread polls or
// blocks, and it throws InternalError at the next point where Java code can take an exception.
namespace demi {

struct MappedRange {
  void* start;
  size_t size;
  int protection;
  bool isPrivate;
};

// Java code of that VM has mapped a file.
void noteMappedFile(uint64_t vmSerial, const MappedRange& range);
// munmap, for such a file.
void unmapFile(void* start, size_t size);

// For a handler of SIGBUS. False unless `address` is in such a file, and the calling thread is in that VM.
bool survivesMappingFault(void* address) noexcept;
// Puts the pages of all that VM's files back where zeros stand in for them.
void restoreMappedFiles(uint64_t vmSerial);

}  // namespace demi
