#include "runtime/continuations/freezer.h"

#include <algorithm>
#include <ranges>

#include "core/model/class.h"
#include "runtime/interpreter/frame_maps.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/mount.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

constexpr size_t kUsualFrames = 16;

uint32_t slotCountOf(InterpreterFrame& frame) {
  return frame.body->localCount + static_cast<uint32_t>(frame.sp - frame.operands());
}

// Returns the end of the references that it has written.
[[gnu::always_inline]] inline Ref* copyCompiledFrame(const HeapAccess& heap, const FrozenSite& site,
                                                     const void* registers, const std::byte* sp, Slot* copy,
                                                     Ref* references) {
  if (site.registerWords != 0) copyWords(registers, site.registerWords, copy);
  copyWords(sp, site.frameWords, copy + site.registerWords);
  for (const uint32_t word : site.references) *references++ = copy[word].reference();
  *references++ = heap.keepAlive(*site.token);
  return references;
}

}  // namespace

bool tryToFreezeQuickly(JavaThread& thread, const Mount& mount) {
  const ExecutionStack& stack = thread.stack;
  const InterpreterFrame* top = stack.topFrame;
  if (top != mount.carrierTop.frame && top->isReplaced) top = top->caller;
  if (top != mount.carrierTop.frame || stack.topActivation->outer != mount.carrierTop.activation)
    return false;

  Tiering& tiering = thread.vm.tiering();
  const FrozenCodes& all = tiering.installedCode().frozenCodes();
  const FrozenSite* wrapper = all.recall(*stack.exit.returnAddress);
  if (wrapper == nullptr) return false;
  std::array<const FrozenSite*, kUsualFrames> sites;
  size_t count = 0;
  size_t words = 0;
  size_t references = 0;
  std::byte* sp = stack.exit.sp + wrapper->frameSize;
  for (; !tiering.stubs().isInCallStub(*returnAddressBelow(sp)); ++count) {
    const FrozenSite* site = all.recall(*returnAddressBelow(sp));
    if (site == nullptr || site->isNative || count == sites.size()) return false;
    sites[count] = site;
    words += 1 + site->frameWords;
    references += site->references.size() + 1;
    sp += site->frameSize;
  }
  FrozenStack frozen(thread, mount.continuation);
  if (!frozen.hasRoom(words, references)) return false;

  ActivationScope::newestOf(thread).bottom = sp;
  const FrozenRecord records = frozen.push(words, references);
  RecordTag* tag = records.tag + words;
  for (Ref* next = records.references.data(); count > 0;) {
    const FrozenSite& site = *sites[--count];
    sp -= site.frameSize;
    tag -= 1 + site.frameWords;
    *tag = RecordTag(RecordTag::Kind::Compiled, &site);
    next = copyCompiledFrame(thread.heap, site, nullptr, sp, reinterpret_cast<Slot*>(tag + 1), next);
  }
  return true;
}

bool Freezer::prepare() {
  pieces_.reserve(kUsualFrames);
  // Allocating may move the code or deoptimize a frame, so the survey is made anew after it.
  for (;;) {
    const bool isWhole = survey();
    if (wantedToken_) {
      spareToken_ = newObjectArray(thread_, thread_.vm.jdk()[jdk::kObject], *wantedToken_);
      madeTokens_.push_back(spareToken_);
      continue;
    }
    if (!isWhole) return false;
    if (FrozenStack(thread_, mount_.continuation).hasRoom(words_, references_)) return true;
    FrozenStack::makeRoom(thread_, mount_.continuation, words_, references_);
  }
}

bool Freezer::survey() {
  pieces_.clear();
  referenceBits_.clear();
  mappedSlots_.clear();
  references_ = lockCount();
  words_ = references_ != 0 ? LocksRecord::wordsFor(references_) : 0;
  expectsNative_ = cause_ != YieldCause::Enter;
  wantedToken_.reset();
  const auto interpreted = [this](InterpreterFrame& frame) {
    return frame.pc == nullptr ? addNative(*frame.method) : addInterpreted(frame);
  };
  CompiledActivation* activation = thread_.stack.topActivation;
  const auto compiled = [&](const CompiledExit& exit) {
    return addCompiled(exit, static_cast<ActivationScope&>(*std::exchange(activation, activation->outer)));
  };
  return walkSegments(thread_.stack.top(), mount_.carrierTop,
                      {.interpreted = interpreted, .compiled = compiled});
}

bool Freezer::addNative(Method& method) {
  if (!std::exchange(expectsNative_, false)) return false;
  if (cause_ == YieldCause::Wait) {
    add({.tag = RecordTag(RecordTag::Kind::Interpreted, &method),
         .words = static_cast<uint32_t>(InterpretedRecord::wordsFor(0)),
         .references = 1});
  }
  return true;
}

bool Freezer::addInterpreted(InterpreterFrame& frame) {
  const uint32_t slots = slotCountOf(frame);
  const auto firstBits = static_cast<uint32_t>(referenceBits_.size());
  referenceBits_.resize(firstBits + InterpretedRecord::wordsForBits(slots));
  uint32_t references = 1;
  const auto note = [&](Ref& root) {
    const auto* slot = reinterpret_cast<const Slot*>(&root);
    const size_t index =
        slot < frame.operands() ? slot - frame.locals : frame.body->localCount + (slot - frame.operands());
    referenceBits_[firstBits + (index / InterpretedRecord::kBitsInWord)] |=
        uint64_t{1} << (index % InterpretedRecord::kBitsInWord);
    ++references;
  };
  InterpreterRoots roots(thread_.stack.interpreterBase, mappedSlots_, note);
  roots.add(frame);
  roots.finish();
  add({.tag = RecordTag(RecordTag::Kind::Interpreted, frame.method),
       .frame = &frame,
       .words = static_cast<uint32_t>(InterpretedRecord::wordsFor(slots)),
       .references = references,
       .firstBits = firstBits});
  return true;
}

bool Freezer::addCompiled(CompiledExit exit, ActivationScope& activation) {
  Tiering& tiering = thread_.vm.tiering();
  FrozenCodes& all = tiering.installedCode().frozenCodes();
  while (!tiering.stubs().isInCallStub(*exit.returnAddress)) {
    const FrozenSite* site = all.recall(*exit.returnAddress);
    bool isRedirected = false;
    if (site == nullptr) {
      const CompiledFrame frame(thread_, exit);
      isRedirected = frame.isRedirected();
      site = all.siteOf(thread_, frame, spareToken_);
      if (site == nullptr) {
        wantedToken_ = static_cast<int32_t>(frame.code().oops().size());
        return false;
      }
    }
    if (!site->isNative) {
      add({.tag = RecordTag(RecordTag::Kind::Compiled, site, isRedirected),
           .sp = exit.sp,
           .words = 1 + site->registerWords + site->frameWords,
           .references = static_cast<uint32_t>(site->references.size() + 1)});
    } else if (!addNative(site->owner.code().method())) {
      return false;
    }
    std::byte* callerSp = exit.sp + site->frameSize;
    exit = {.sp = callerSp, .returnAddress = returnAddressBelow(callerSp)};
  }
  activation.bottom = exit.sp;
  return true;
}

size_t Freezer::lockCount() const {
  return thread_.stack.heldLocks().size() - mount_.carrierLocks + (cause_ == YieldCause::Enter ? 1 : 0);
}

void Freezer::commit(Sleeper* sleeper, BareRef awaited) noexcept {
  FrozenStack stack(thread_, mount_.continuation);
  for (const Piece& piece : pieces_ | std::views::reverse) {
    const FrozenRecord record = stack.push(piece.words, piece.references);
    *record.tag = piece.tag;
    piece.tag.kind() == RecordTag::Kind::Compiled ? writeCompiled(piece, record)
                                                  : writeInterpreted(piece, record);
  }
  if (lockCount() != 0) writeLocks(stack, sleeper, awaited);
}

void Freezer::writeInterpreted(const Piece& piece, const FrozenRecord& record) const {
  using enum InterpretedRecord::ResumePoint;
  InterpretedRecord& frozen = record.interpreted();
  record.references.back() = piece.tag.method().holder->mirror;
  if (piece.frame == nullptr) {
    frozen = InterpretedRecord{.tag = piece.tag, .bci = 0, .slotCount = 0, .resume = Native};
    return;
  }
  InterpreterFrame& frame = *piece.frame;
  frozen = InterpretedRecord{
      .tag = piece.tag, .bci = frame.bci(), .slotCount = slotCountOf(frame), .resume = AfterCall};
  // A monitorenter needs an operand, and so cannot be a method's first instruction.
  if (cause_ == YieldCause::Enter && &piece == pieces_.data())
    frozen.resume = frame.bci() == 0 ? AtStart : AfterMonitorEnter;
  std::copy(frame.operands(), frame.sp, std::copy_n(frame.locals, frame.body->localCount, frozen.slots()));
  std::copy_n(referenceBits_.begin() + piece.firstBits, frozen.referenceBits().size(),
              frozen.referenceBits().begin());
  Ref* next = record.references.data();
  frozen.forEachReference([&](Slot& slot) { *next++ = slot.reference(); });
}

void Freezer::writeCompiled(const Piece& piece, const FrozenRecord& record) const {
  // Only the newest frame can have registers.
  copyCompiledFrame(thread_.heap, piece.tag.site(), thread_.stack.exit.registers, piece.sp,
                    record.copyOfFrame(), record.references.data());
  if (piece.tag.mustDeoptimize()) thread_.vm.tiering().returnAddresses().forget(returnAddressBelow(piece.sp));
}

void Freezer::writeLocks(FrozenStack& stack, Sleeper* sleeper, BareRef awaited) const {
  LockStack& locks = thread_.stack.locks;
  // Whoever wants a lock has made room for its entry.
  if (cause_ == YieldCause::Enter) *locks.next++ = {.object = awaited, .isReentry = 0};
  const std::span held = thread_.stack.heldLocks().subspan(mount_.carrierLocks);
  const FrozenRecord record = stack.push(LocksRecord::wordsFor(held.size()), held.size());
  record.locks() = {.tag = RecordTag(RecordTag::Kind::Locks, sleeper),
                    .count = static_cast<uint32_t>(held.size())};
  for (uint32_t i = 0; i < held.size(); ++i) {
    record.locks().reentries()[i] = Slot::of(held[i].isReentry);
    record.references[i] = held[i].object;
    if (held[i].object == awaited) record.locks().awaited = i;
  }
  locks.next = held.data();
}

}  // namespace demi
