#include "runtime/continuations/thawing.h"

#include <algorithm>

#include "runtime/continuations/frozen_stack.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/memory_shortage.h"
#include "runtime/tiering/tiering.h"
#include "runtime/tiering/transitions.h"

namespace demi {
namespace {

// A return into a frame that is still frozen goes through C++, and one that is thawed in vain is frozen
// again. The bytes are well within what a stack keeps in reserve below its limit.
constexpr size_t kMostFramesAtOnce = 12;
constexpr size_t kMostBytesAtOnce = kKB;

// Returns whether the frame is to be run.
bool pushInterpretedFrame(JavaThread& thread, const FrozenRecord& record, Slot result) {
  using enum InterpretedRecord::ResumePoint;
  InterpretedRecord& frozen = record.interpreted();
  if (frozen.resume == Native) return false;
  const Ref* next = record.references.data();
  frozen.forEachReference([&](Slot& slot) { slot = Slot::of(*next++); });
  InterpreterFrame& frame = pushFrame(thread, frozen.tag.method(), frozen.bci, true);
  std::copy_n(frozen.slots(), frame.body->localCount, frame.locals);
  frame.sp = std::copy(frozen.slots() + frame.body->localCount, frozen.slots() + frozen.slotCount, frame.sp);
  if (frozen.resume == AfterMonitorEnter) {
    --frame.sp;
    ++frame.pc;
  } else if (frozen.resume == AfterCall && thread.pendingException == Ref::Null) {
    finishCall(frame, result);
  }
  return true;
}

// The compiled frames on top of a FrozenStack that are thawed together.
class CompiledBatch {
 public:
  CompiledBatch(JavaThread& thread, const Handle& continuation, const FrozenStack& stack, Slot result)
      : thread_(thread), continuation_(continuation), result_(result), newest_(&stack.newestTag()->site()) {
    for (const RecordTag* tag = stack.newestTag();
         !stack.isEnd(tag) && tag->kind() == RecordTag::Kind::Compiled;) {
      const FrozenSite& site = tag->site();
      if (frames_ != 0 && bytes_ + site.frameSize > kMostBytesAtOnce) break;
      oldest_ = &site;
      bytes_ += site.frameSize;
      words_ += 1 + site.registerWords + site.frameWords;
      references_ += site.references.size() + 1;
      // Arguments on the stack need the call stub's room, and code for a loop needs a frame to deoptimize
      // into.
      if (++frames_ == kMostFramesAtOnce || site.stackArguments != 0 || site.isOsr) break;
      tag += 1 + site.registerWords + site.frameWords;
    }
  }

  Slot run() {
    if (!oldest_->isOsr) {
      const ActivationScope activation(thread_);
      return enter();
    }
    const CompileId id = oldest_->owner.code().id();
    InterpreterFrame& replaced = pushFrame(thread_, *id.method, static_cast<uint32_t>(id.osrBci), true);
    const std::optional<Slot> finished = runOsrCode(thread_, replaced, [this] { return enter(); });
    if (!finished) return zeroExtended(resumeInterpreter(thread_), id.method->resultType);
    thread_.stack.topFrame = replaced.caller;
    return *finished;
  }

 private:
  Slot enter() {
    if (oldest_->stackArguments != 0) return enterWithStackArguments();
    std::array<Slot, ArgumentWords::kFirstOnStack> words;
    return callStub(words.data());
  }

  // The stub makes room for them by copying as many words, which fill() then replaces.
  [[gnu::noinline]] Slot enterWithStackArguments() {
    std::array<Slot, ArgumentWords::kMost> words;
    return callStub(words.data());
  }

  Slot callStub(Slot* words) {
    const Stubs& stubs = thread_.vm.tiering().stubs();
    new (words) Thaw{.bytes = bytes_,
                     .fill = [](void* self) { return static_cast<CompiledBatch*>(self)->fill(); },
                     .context = this};
    Method& method = oldest_->owner.code().method();
    const void* entry = newest_->registerWords != 0 ? stubs.thawAtRuntimeCall : stubs.thawAtJavaCall;
    const JavaType resultType = method.resultType;
    return std::bit_cast<CallStub>(stubs.callStub)(thread_, words, method, entry, oldest_->stackArguments)
        .of(resultType);
  }

  Slot fill() noexcept {
    FrozenStack stack(thread_, continuation_);
    std::byte* sp = thread_.stack.exit.sp;
    const FrozenRecord records = stack.newest(words_, references_);
    const RecordTag* tag = records.tag;
    const Ref* references = records.references.data() + references_;
    for (size_t i = 0; i < frames_; ++i) {
      const FrozenSite& site = tag->site();
      references -= site.references.size() + 1;
      place(site, reinterpret_cast<const Slot*>(tag + 1), references, sp);
      if (tag->mustDeoptimize() || site.owner.code().state() == NMethod::State::Invalidated)
        redirect(site, sp);
      tag += 1 + site.registerWords + site.frameWords;
      sp += site.frameSize;
    }
    stack.pop(records);
    return result_;
  }

  void place(const FrozenSite& site, const Slot* copy, const Ref* references, std::byte* sp) const {
    auto* registers = static_cast<Slot*>(thread_.stack.exit.registers);
    auto* words = reinterpret_cast<Slot*>(sp);
    const void** ownReturn = returnAddressBelow(sp + site.frameSize);
    const void* toCallStub = site.stackArguments != 0 ? *ownReturn : nullptr;
    if (site.registerWords != 0) copyWords(copy, site.registerWords, registers);
    copyWords(copy + site.registerWords, site.frameWords, words);
    if (toCallStub != nullptr) *ownReturn = toCallStub;
    for (const uint32_t word : site.references)
      (word < site.registerWords ? registers[word] : words[word - site.registerWords]) =
          Slot::of(*references++);
    *returnAddressBelow(sp) = site.returnAddress;
  }

  [[gnu::cold, gnu::noinline]] void redirect(const FrozenSite& site, std::byte* sp) const {
    try {
      thread_.vm.tiering().returnAddresses().redirect(returnAddressBelow(sp), {.pc = site.returnAddress});
    } catch (const std::bad_alloc&) {
      terminateForLackOfMemory(thread_);
    }
  }

  JavaThread& thread_;
  const Handle& continuation_;
  Slot result_;
  const FrozenSite* newest_;
  const FrozenSite* oldest_ = nullptr;
  size_t frames_ = 0;
  size_t bytes_ = 0;  // on the stack
  size_t words_ = 0;
  size_t references_ = 0;
};

// Returns the result of the oldest frame that it has run, or nothing if none was left.
std::optional<Slot> runNewestFrames(JavaThread& thread, const Handle& continuation, Slot result) noexcept {
  std::optional<CompiledBatch> batch;
  JavaType resultType = JavaType::Void;
  {
    FrozenStack stack(thread, continuation);
    if (stack.isEmpty()) return std::nullopt;
    if (stack.newestTag()->kind() == RecordTag::Kind::Compiled) {
      batch.emplace(thread, continuation, stack, result);
    } else {
      const FrozenRecord newest = stack.newest();
      const bool isToRun = pushInterpretedFrame(thread, newest, result);
      resultType = newest.tag->method().resultType;
      stack.pop(newest);
      if (!isToRun) return Slot{};
    }
  }
  return batch ? batch->run() : zeroExtended(resumeInterpreter(thread), resultType);
}

}  // namespace

// A yield skips returns, so the processor mispredicts each later one. It pays to have few frames of C++ here.
[[gnu::flatten]] void thawAndRun(JavaThread& thread, const Handle& continuation) noexcept {
  for (std::optional<Slot> result = Slot{}; result && !thread.stack.isYielding;)
    result = runNewestFrames(thread, continuation, *result);
}

}  // namespace demi
