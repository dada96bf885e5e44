#pragma once

#include <cstdint>

// What the recorder and the reader of debug info agree on. Everything but the index is a zero-run stream.
//
// data  = (scope | objects)* oopMap* dependency*
//   scope      = (bci * 3 + resume) * 2 + hasStack, distance back to its frame or 0,
//                [count, location*] if hasStack, [frame] if the distance is 0
//   frame      = count * 2 + hasCaller, [distance back to the caller's scope, method] if hasCaller, location*
//   location   = 0 if dead, or 1 + payload * 5 + kind; a large constant has payload 0, and two more words
//   objects    = count, and for each: class, length, count, (offset * 16 + type, location)*
//   oopMap     = count, then the gaps between its places in ascending order; a place is word * 2 + isRegister
//   dependency = metadata index * 4 + kind
// pcs   = indexEntry* site*
//   site       = (pc delta * 2 + hasMore) * 2 + hasLandingPad, scope delta, oop map,
//                [landing pad delta], [trap * 2 + hasObjects, [objects]] if hasMore
//
// Neighbouring sites mostly differ in bci and operands alone, which is why the rest of a scope is a frame of
// its own that they can share. Scopes and oop maps are named by their position plus one, so 0 is none. Sites
// come in groups whose deltas start afresh, and each group but the first has an entry in the index.
namespace demi::debug_format {

inline constexpr uint32_t kResumeKinds = 3;
inline constexpr uint32_t kLocationKinds = 5;
inline constexpr uint32_t kPartTypes = 16;
inline constexpr uint32_t kDependencyKinds = 4;
inline constexpr int64_t kSmallConstantLimit = 1 << 28;
inline constexpr uint32_t kSitesPerGroup = 16;

struct IndexEntry {
  uint32_t pc;  // of the group's first site
  uint32_t position;
};

constexpr uint32_t withFlag(uint32_t value, bool flag) { return (value * 2) + (flag ? 1 : 0); }

// Undoes withFlag().
constexpr bool takeFlag(uint32_t& value) {
  const bool flag = (value & 1) != 0;
  value /= 2;
  return flag;
}

}  // namespace demi::debug_format
