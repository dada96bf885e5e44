#pragma once

#include <atomic>
#include <forward_list>
#include <list>
#include <vector>

#include "codecache/nmethod.h"
#include "core/model/handle.h"

namespace demi {

class CompiledFrame;
class JavaThread;

// How to copy the frames that stand at one site off the stack and back. The copy has the saved registers, if
// the site is a runtime call, and then the frame's words from its stack pointer up.
struct FrozenSite {
  FrozenCode& owner;
  const FrozenSite* next;  // of that owner
  uint32_t pc;             // as an offset from the first instruction
  ScopeId scope;
  uint32_t registerWords;
  // Up to the return address, or else up to the last of the arguments that came on the stack.
  uint32_t frameWords;
  uint32_t frameSize;
  uint32_t stackArguments;
  std::vector<uint32_t> references;  // which words of the copy

  // For a place on the stack or in a register.
  uint32_t wordOf(Location place) const {
    return static_cast<uint32_t>(place.value) + (place.kind == Location::Kind::Stack ? registerWords : 0);
  }
};

// What frozen frames refer to in place of their nmethod, which may move. It keeps the nmethod as a frame on a
// stack would, until the frames have all been thawed, or have died with their continuations. To tell that
// they have died, each holds the same *token*, an object to which this has a weak root.
class FrozenCode : Pinned {
 public:
  explicit FrozenCode(NMethod& code) : code_(&code) {}

  NMethod& code() const { return *code_; }
  // Null once it has died. FrozenCodes::prepare then makes another record.
  BareRef token(const HeapAccess& heap) const { return heap.keepAlive(*token_); }
  // nullptr until FrozenCodes::addSite has been given such a frame.
  const FrozenSite* findSite(const CompiledFrame& frame) const;

  void addFrame() { frames_.fetch_add(1, std::memory_order_relaxed); }
  void removeFrame() { frames_.fetch_sub(1, std::memory_order_relaxed); }

 private:
  friend class FrozenCodes;

  NMethod* code_;
  const Ref* token_ = nullptr;
  Published<const FrozenSite*> newestSite_;
  std::forward_list<FrozenSite> sites_;
  std::atomic<size_t> frames_ = 0;
};

// All of a VM's. One that has no frames lasts only until the next safepoint.
class FrozenCodes : Pinned {
 public:
  // Sees to it that NMethod::frozen is there and has a token, for which it may use `spareToken`. These two
  // reach no safepoint.
  FrozenCode& prepare(JavaThread& thread, NMethod& code, BareRef spareToken);
  const FrozenSite& addSite(const CompiledFrame& frame);

  // These two run in a pause. The first forgets the code that has no frames left.
  void forEachActive(FunctionRef<void(NMethod&)> visit);
  void followMoves(FunctionRef<NMethod*(NMethod&)> destinationOf);

 private:
  Mutex mutex_;
  std::list<FrozenCode> active_;
  // The collector may be scanning the weak roots when these are forgotten, so theirs are removed later.
  std::list<FrozenCode> forgotten_;
};

}  // namespace demi
