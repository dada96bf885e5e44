#pragma once

#include <string>

#include "codecache/code_blob.h"
#include "codecache/debug_info.h"
#include "core/model/comp_level.h"
#include "core/model/published.h"
#include "core/model/root_table.h"

namespace demi {

struct CompiledCode;
class FrozenCode;

// Which compilation made a piece of code.
struct CompileId {
  static constexpr int32_t kNotOsr = -1;

  Method* method = nullptr;
  uint32_t number = 0;
  int32_t osrBci = kNotOsr;
  CompLevel level = CompLevel::None;
  bool isSaved = false;  // the code was not compiled in this VM, but has come from a snapshot

  bool isOsr() const { return osrBci != kNotOsr; }
  // "A::f (8 bytes)", "A::main @ 4 (91 bytes)" or "A::g (native)".
  std::string describe() const;
};

// A compiled method. Its instructions never change; its state only moves forward.
class NMethod : public CodeBlob {
 public:
  enum class State : uint8_t {
    InUse,
    NotEntrant,   // nothing leads to it, but its frames may run on
    Invalidated,  // and they may not: each is deoptimized when it is returned to
  };

  const CompileId& id() const { return id_; }
  Method& method() const { return *id_.method; }
  CompLevel level() const { return id_.level; }
  uint32_t frameSize() const { return frameSize_; }

  State state() const { return state_.get(); }
  bool isInUse() const { return state() == State::InUse; }

  // Evidence of use, for eviction: the cache's epoch in which it was last known to run.
  uint32_t lastUse() const { return lastUse_.get(); }
  void noteUse(uint32_t epoch) { lastUse_.set(epoch); }

  std::span<Ref> oops();
  void visitOops(RootVisitor visit);
  std::span<const Metadata> metadata() const;

  DebugInfo debugInfo() const;
  // `pc` is the return address of a call that may reach a safepoint.
  Site siteAt(const void* pc) const;
  // What its `data` and `pcs` would take without zero runs.
  uint32_t plainDebugInfoSize() const { return plainDebugInfoSize_; }

  // For a copy that is in no cache: replaces each absolute address, in its instructions and around them.
  void translate(FunctionRef<uintptr_t(uintptr_t)> translation);

  // The runtime's record of its frames that continuations have taken off the stacks, or nullptr.
  FrozenCode* frozen = nullptr;

 private:
  friend class CodeCache;
  NMethod(const CompileId& id, const CompiledCode& code, const SectionSizes& sizes);

  Published<State> state_;
  bool isActive_ = false;  // during a pause: whether it is on a stack
  uint32_t frameSize_;
  Racy<uint32_t> lastUse_;
  CompileId id_;
  DebugInfo::Layout layout_;
  uint32_t plainDebugInfoSize_;
};

}  // namespace demi
