#pragma once

#include <array>
#include <forward_list>
#include <list>
#include <vector>

#include "codecache/code_cache.h"
#include "core/model/handle.h"

namespace demi {

class CompiledFrame;
class JavaThread;

// How to copy the frames that stand at one site off the stack and back. The copy has the saved registers, if
// the site is a runtime call, and then the frame's words from its stack pointer up.
struct FrozenSite {
  FrozenCode& owner;
  const void* returnAddress;
  const Ref* token;  // its owner's root
  uint32_t pc;       // as an offset from the first instruction
  ScopeId scope;
  bool isNative;  // the site is a native method's wrapper, whose frames are never copied
  bool isOsr;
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

// What frozen frames refer to in place of their nmethod, which may move. It keeps the nmethod from being
// freed for as long as there may be such frames. To tell, each frame holds the same *token*, to which this
// has a weak root. The token is an array of the nmethod's oops, so the frames also keep alive what their code
// needs.
class FrozenCode : Pinned {
 public:
  explicit FrozenCode(NMethod& code) : code_(&code) {}

  NMethod& code() const { return *code_; }

 private:
  friend class FrozenCodes;

  NMethod* code_;
  const Ref* token_ = nullptr;
  std::forward_list<FrozenSite> sites_;
};

// All of a VM's. One that no frame refers to lasts only until the next safepoint.
class FrozenCodes : Pinned {
 public:
  // The site that a return address leads to, if it has been asked for lately. Otherwise nullptr.
  const FrozenSite* recall(const void* pc) const {
    const FrozenSite* site = recent_[placeOf(pc)].get();
    if (site != nullptr && site->returnAddress != pc) site = recent_[placeOf(pc) ^ 1].get();
    return site != nullptr && site->returnAddress == pc && *site->token != Ref::Null ? site : nullptr;
  }
  // Reaches no safepoint. If the code needs a token, this takes `spareToken`, a new Object[] with room for
  // the nmethod's oops. Without that it returns nullptr.
  const FrozenSite* siteOf(JavaThread& thread, const CompiledFrame& frame, Handle& spareToken);

  // These three run in a pause. The first two forget the code whose token has died.
  void forgetDead(FunctionRef<bool(const Ref&)> isLive);
  void forEachHeld(FunctionRef<void(NMethod&)> visit);
  void followMoves(FunctionRef<CodeMove(NMethod&)> moveOf);

 private:
  static constexpr size_t kRecentSites = 256;
  static size_t placeOf(const void* pc) {
    const auto bits = reinterpret_cast<uintptr_t>(pc);
    return (bits ^ (bits / kRecentSites)) % kRecentSites;
  }

  FrozenCode& add(JavaThread& thread, NMethod& code, const Handle& token);

  Mutex mutex_;
  std::list<FrozenCode> held_;
  // The collector may be scanning the weak roots when these are forgotten, so theirs are removed later.
  std::list<FrozenCode> forgotten_;
  std::array<Published<const FrozenSite*>, kRecentSites> recent_{};
};

}  // namespace demi
