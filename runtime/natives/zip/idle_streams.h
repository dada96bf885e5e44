#pragma once

#include <cstdint>
#include <optional>

// A stream of zlib's is *idle* if it has taken nothing since it was made or reset. Its settings are then all
// that a snapshot needs to make it again.
namespace demi {

class JavaThread;

struct ZlibSettings {
  int32_t level = 0;
  int32_t strategy = 0;
  bool isRaw = false;
};

// Nothing unless it is idle.
std::optional<ZlibSettings> settingsOfIdleInflater(int64_t address);
std::optional<ZlibSettings> settingsOfIdleDeflater(int64_t address);
// These return an address, and throw OutOfMemoryError.
int64_t newInflater(JavaThread& thread, bool isRaw);
int64_t newDeflater(JavaThread& thread, int32_t level, int32_t strategy, bool isRaw);

}  // namespace demi
