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

constexpr size_t kUsualFrames = 20;

uint32_t slotCountOf(InterpreterFrame& frame) {
  return frame.body->localCount + static_cast<uint32_t>(frame.sp - frame.operands());
}

}  // namespace

bool Freezer::prepare() {
  pieces_.reserve(kUsualFrames);
  // Allocating may move the code or deoptimize a frame, so the survey is made anew after it.
  for (;;) {
    const bool isWhole = survey();
    if (wantedToken_) {
      spareToken_ = newObjectArray(thread_, thread_.vm.jdk()[jdk::kObject], *wantedToken_);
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
    const FrozenSite* site = all.recall(thread_.heap, *exit.returnAddress);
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
  thread_.heap.store(&record.references.back(), piece.tag.method().holder->mirror);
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
  frozen.forEachReference([&](Slot& slot) { thread_.heap.store(next++, slot.reference()); });
}

void Freezer::writeCompiled(const Piece& piece, const FrozenRecord& record) const {
  const FrozenSite& site = piece.tag.site();
  Slot* copy = record.copyOfFrame();
  // Only the newest frame can have any.
  if (site.registerWords != 0) copyWords(thread_.stack.exit.registers, site.registerWords, copy);
  copyWords(piece.sp, site.frameWords, copy + site.registerWords);
  Ref* next = record.references.data();
  for (const uint32_t word : site.references) thread_.heap.store(next++, copy[word].reference());
  thread_.heap.store(next, site.owner.token(thread_.heap));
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
    thread_.heap.store(&record.references[i], held[i].object);
    if (held[i].object == awaited) record.locks().awaited = i;
  }
  locks.next = held.data();
}

}  // namespace demi
