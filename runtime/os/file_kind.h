#pragma once

#include <cstdint>

namespace demi {

// What a descriptor leads to, as far as that decides how to read and write it.
enum class FileKind : uint8_t {
  Unknown,
  Folder,
  Stored,   // a regular file or a disk
  Endless,  // a device that never waits and never runs out, such as /dev/zero
  // These three are streams, on which a read or a write can wait for ever.
  Pipe,
  Socket,
  OtherStream,  // a terminal, another device, or an eventfd and its like
};

// Unknown if the descriptor is not open.
FileKind fileKindOf(int descriptor);

}  // namespace demi
