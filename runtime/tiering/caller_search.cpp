// Reflection can call itself to any depth, and then asks for its caller at each level. So that this is not
// quadratic, a long search leaves its answer in a frame that it passed, where later ones stop.
#include "runtime/tiering/caller_search.h"

#include "core/model/class.h"
#include "runtime/jdk/traits.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/mount.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {
namespace {

// The answer is left half way along a search of this many frames. A newer frame might be gone too soon.
constexpr size_t kLongCallerSearch = 32;

class CallerSearch {
 public:
  CallerSearch(JavaThread& thread, size_t ignored) : thread_(thread), ignored_(ignored) {}

  const Class* run() {
    const auto interpreted = [this](InterpreterFrame& frame) { return passes(frame); };
    const auto compiled = [this](const CompiledExit& exit) { return passes(exit); };
    walkSegments(
        thread_.stack.top(), thread_.stack.mount, {.interpreted = interpreted, .compiled = compiled},
        [this](const Mount& mount) {
          return mount.walkFrozenFrames([this](const JavaFrame& frame) { return passes(*frame.method); });
        });
    if (passed_ >= kLongCallerSearch) leaveAnswer();
    return caller_;
  }

 private:
  // Each of these returns whether the search goes on.
  bool passes(const Method& method) {
    if (ignored_ > 0) {
      --ignored_;
    } else if (!isSkippedByCallerChecks(method)) {
      caller_ = method.holder;
    }
    return caller_ == nullptr;
  }

  bool passes(InterpreterFrame& frame) {
    if (ignored_ == 0 && frame.knowsCallerClass) {
      caller_ = frame.callerClass != ClassId::None
                    ? thread_.heap.classes[std::to_underlying(frame.callerClass)]
                    : nullptr;
      return false;
    }
    if (wantsKeeper()) interpretedKeeper_ = &frame;
    ++passed_;
    return passes(*frame.method);
  }

  bool passes(const CompiledExit& exit) {
    for (CompiledFrame frame(thread_, exit); frame; frame.moveToCaller()) {
      if (const std::optional known = ignored_ == 0 ? frame.knownCallerClass() : std::nullopt) {
        caller_ = *known;
        return false;
      }
      if (wantsKeeper() && frame.mayRedirect()) compiledKeeper_.emplace(frame);
      ++passed_;
      if (!frame.walkScopes([this](const JavaFrame& scope) { return passes(*scope.method); })) return false;
    }
    return true;
  }

  bool wantsKeeper() const {
    return ignored_ == 0 && passed_ >= kLongCallerSearch / 2 && interpretedKeeper_ == nullptr &&
           !compiledKeeper_;
  }

  void leaveAnswer() {
    if (compiledKeeper_) compiledKeeper_->keepCallerClass(caller_);
    if (interpretedKeeper_ == nullptr) return;
    interpretedKeeper_->knowsCallerClass = true;
    interpretedKeeper_->callerClass = caller_ != nullptr ? caller_->id : ClassId::None;
  }

  JavaThread& thread_;
  size_t ignored_;
  size_t passed_ = 0;
  const Class* caller_ = nullptr;
  // The frame that is to keep the answer.
  InterpreterFrame* interpretedKeeper_ = nullptr;
  std::optional<CompiledFrame> compiledKeeper_;
};

}  // namespace

const Class* findCallerClass(JavaThread& thread, size_t ignored) {
  const NoSafepointScope noSafepoint;
  return CallerSearch(thread, ignored).run();
}

}  // namespace demi
