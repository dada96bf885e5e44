#pragma once

#include "codecache/debug_info.h"

// What the recorder and the reader of debug info agree on. Everything but the index is a zero-run stream.
//
// pcs   = indexEntry* group*
//   group      = the position of its first site's values, site*
//   site       = (pc delta * 2 + hasMore) * 2 + hasLandingPad, (bci delta * 3 + resume) * 2 + changesContext,
//                [context delta] if that changes, [landing pad delta], oop map or else more
//   more       = (trap * 2 + hasObjects) * 2 + hasOopMap, [oop map], [objects]
// data  = (call | objects)* values* oopMap* dependency*
//   call       = distance back to the caller's context or 0 for the root's, bci, method
//   objects    = count, and for each: class, length, count, (offset * 16 + type, location)*
//   values     = mask * 5 + change, [the rest of the change] if that says 4, location*, (mask, location*)*
//   change     = the number of operands, exclusive-or the last scope's
//   location   = 0 if dead, or 1 + payload * 5 + kind; a large constant has payload 0, and two more words
//   oopMap     = count, then the gaps between its places in ascending order; a place is word * 2 + isRegister
//   dependency = metadata index * 4 + kind
//
// A *context* is the root method or one inlined call, and a scope is a bci in a context. That is all that a
// stack walk reads. Only deoptimization reads values, so those are stored as changes: each scope of a site,
// from the outermost, has a mask of the slots that differ from the last scope at that depth of inlining. An
// unchanged caller is then a zero.
//
// Sites come in groups in which all deltas start afresh, and each group but the first has an entry in the
// index. The bci's delta also starts afresh with each context. Objects and oop maps are named by their
// position plus one, so 0 is none.
namespace demi::debug_format {

inline constexpr uint32_t kResumeKinds = 3;
inline constexpr uint32_t kPartTypes = 16;
inline constexpr uint32_t kDependencyKinds = 4;
inline constexpr uint32_t kSitesPerGroup = 16;

// A site without a scope has context 0, and an inlined call has its position plus kFirstCall.
inline constexpr uint32_t kRootContext = 1;
inline constexpr uint32_t kFirstCall = 2;

struct IndexEntry {
  uint32_t pc;  // of the group's first site
  uint32_t position;
};

// What a ScopeId holds.
struct ScopeKey {
  uint32_t context = kRootContext;
  uint32_t bci = 0;
  Resume resume = Resume::After;

  constexpr ScopeId id() const {
    return ScopeId{(uint64_t{context} << 32) | (bci << 8) | std::to_underlying(resume)};
  }
  static constexpr ScopeKey of(ScopeId id) {
    const uint64_t bits = std::to_underlying(id);
    return {.context = static_cast<uint32_t>(bits >> 32),
            .bci = static_cast<uint32_t>(bits) >> 8,
            .resume = static_cast<Resume>(bits & 0xff)};
  }
};

constexpr uint32_t withFlag(uint32_t value, bool flag) { return (value * 2) + (flag ? 1 : 0); }

// Undoes withFlag().
constexpr bool takeFlag(uint32_t& value) {
  const bool flag = (value & 1) != 0;
  value /= 2;
  return flag;
}

}  // namespace demi::debug_format
