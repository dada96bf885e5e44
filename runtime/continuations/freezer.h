#pragma once

#include <array>
#include <memory_resource>
#include <optional>
#include <vector>

#include "runtime/continuations/frozen_stack.h"

namespace demi {

class Mount;
struct ActivationScope;

// What the newest frame of a continuation is doing as it yields.
enum class YieldCause : uint8_t {
  Yield,  // it is that native's, and is dropped
  Wait,   // it is Object.wait's
  Enter,  // it wants a lock
};

// Does a Freezer's work for Continuation.doYield in the usual case, and otherwise returns false. That is one
// short run of compiled frames, like others that have been frozen lately, with no lock and with room in the
// arrays.
bool tryToFreezeQuickly(JavaThread& thread, const Mount& mount);

// Copies the frames of a mounted continuation from the thread's stack to its FrozenStack. All that can fail
// is done before anything is changed, so that a thread can join a monitor's queue between the two.
class Freezer : Pinned {
 public:
  Freezer(JavaThread& thread, const Mount& mount, YieldCause cause)
      : thread_(thread), mount_(mount), cause_(cause) {}

  // False if a native method's frame is in the way. Throws as FrozenStack::makeRoom does.
  bool prepare();
  // With no safepoint since. The frames stay where they are, but the continuation's locks are taken off the
  // lock stack. A sleeper is queued on `awaited`.
  void commit(Sleeper* sleeper = nullptr, BareRef awaited = Ref::Null) noexcept;

 private:
  // One frame that is to be frozen.
  struct Piece {
    RecordTag tag;
    InterpreterFrame* frame;  // nullptr for a compiled or a native one
    std::byte* sp;            // of a compiled one
    uint32_t words;
    uint32_t references;
    uint32_t firstBits;  // in referenceBits_
  };

  // Each of these returns whether the survey goes on.
  bool survey();
  bool addNative(Method& method);
  bool addInterpreted(InterpreterFrame& frame);
  bool addCompiled(CompiledExit exit, ActivationScope& activation);
  void add(const Piece& piece) {
    pieces_.push_back(piece);
    words_ += piece.words;
    references_ += piece.references;
  }

  size_t lockCount() const;
  void writeInterpreted(const Piece& piece, const FrozenRecord& record) const;
  void writeCompiled(const Piece& piece, const FrozenRecord& record) const;
  void writeLocks(FrozenStack& stack, Sleeper* sleeper, BareRef awaited) const;

  JavaThread& thread_;
  const Mount& mount_;
  const YieldCause cause_;
  // Few frames run between two yields, as a rule, and then nothing is allocated.
  std::array<std::byte, 1024> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size(),
                                              std::pmr::new_delete_resource()};
  std::pmr::vector<Piece> pieces_{&memory_};  // from the newest
  std::pmr::vector<uint64_t> referenceBits_{&memory_};
  std::vector<bool> mappedSlots_;
  size_t words_ = 0;
  size_t references_ = 0;
  bool expectsNative_ = false;
  // Until the frames hold them, making one must not let a collection take another.
  std::vector<Handle> madeTokens_;
  Handle spareToken_;
  std::optional<int32_t> wantedToken_;  // its length
};

}  // namespace demi
