#include "core/model/profile.h"

#include <algorithm>
#include <vector>

#include "core/base/check.h"
#include "core/base/snapshot_writer.h"
#include "core/classfile/instruction.h"
#include "core/model/class.h"
#include "core/model/class_group.h"

namespace demi {

// Each site's words end where the next one's start.
struct MethodProfile::Sites {
  struct Entry {
    uint32_t key;
    uint32_t start;
  };

  std::span<Entry> entries;  // by key
  std::span<uint32_t> words;
};

struct MethodProfile::TrapRecord {
  uint32_t bci;
  DeoptReason reason;
  TrapRecord* next;
};

namespace {

// Handlers sort after all instructions, since one may start with a branch or a cast.
constexpr uint32_t kHandlerKey = 1U << 31;

uint32_t profileWordsOf(const Instruction& instruction) {
  switch (instruction.bytecode()) {
    case Bytecode::Invokevirtual:
    case Bytecode::Invokeinterface:
    case Bytecode::Checkcast:
    case Bytecode::Instanceof:
    case Bytecode::Aastore: return sizeof(TypeProfile) / sizeof(uint32_t);
    case Bytecode::Tableswitch:
    case Bytecode::Lookupswitch: return 1 + instruction.caseCount();
    default: return instruction.info().role == BytecodeRole::Branches ? 2 : 0;
  }
}

}  // namespace

MethodProfile& MethodProfile::of(Method& method) {
  MethodBody& body = method.body();
  if (MethodProfile* profile = body.profile.get()) return *profile;
  ClassGroup& group = *method.holder->group;
  const NoSafepointLock lock(group.mutex);
  return *body.profile.setOnce(group.arena.make<MethodProfile>(method));
}

void MethodProfile::addCounters() {
  if (hasCounters()) return;
  const Code& code = method_->body().code;
  std::vector<Sites::Entry> entries;
  uint32_t size = 0;
  for (uint32_t bci = 0; bci < code.bytecode.size();) {
    const Instruction instruction(code.bytecode, bci);
    if (const uint32_t words = profileWordsOf(instruction)) {
      entries.push_back({.key = bci, .start = std::exchange(size, size + words)});
    }
    bci = instruction.next();
  }
  std::vector<uint32_t> handlers;
  for (const ExceptionHandler& handler : code.handlers) handlers.push_back(handler.handler);
  std::ranges::sort(handlers);
  for (const uint32_t bci : handlers) {
    const uint32_t key = kHandlerKey | bci;
    if (entries.empty() || entries.back().key != key) entries.push_back({.key = key, .start = size++});
  }

  ClassGroup& group = *method_->holder->group;
  const NoSafepointLock lock(group.mutex);
  sites_.setOnce(group.arena.make<Sites>(group.arena.copy(entries), group.arena.makeArray<uint32_t>(size)));
}

std::span<uint32_t> MethodProfile::wordsAt(uint32_t key) {
  const Sites& sites = *sites_.get();
  const auto entry = std::ranges::lower_bound(sites.entries, key, {}, &Sites::Entry::key);
  DEMI_ASSERT(entry != sites.entries.end() && entry->key == key);
  const size_t end = entry + 1 == sites.entries.end() ? sites.words.size() : entry[1].start;
  return sites.words.subspan(entry->start, end - entry->start);
}

std::span<uint32_t> MethodProfile::countsAt(uint32_t bci) { return wordsAt(bci); }

TypeProfile& MethodProfile::typesAt(uint32_t bci) {
  return *reinterpret_cast<TypeProfile*>(wordsAt(bci).data());
}

uint32_t& MethodProfile::handlerCount(uint32_t bci) { return wordsAt(kHandlerKey | bci).front(); }

void MethodProfile::clear() {
  if (const Sites* sites = sites_.get()) std::ranges::fill(sites->words, 0);
}

void MethodProfile::relocateIn(SnapshotWriter& out) const {
  out.relocate(method_, sites_, traps_);
  if (const Sites* sites = sites_.get()) out.relocate(sites->entries, sites->words);
  for (const TrapRecord* trap = traps_.get(); trap != nullptr; trap = trap->next) out.relocate(trap->next);
}

void MethodProfile::recordTrap(uint32_t bci, DeoptReason reason) {
  if (hasTrapped(bci, reason)) return;
  ClassGroup& group = *method_->holder->group;
  const NoSafepointLock lock(group.mutex);
  traps_.set(group.arena.make<TrapRecord>(bci, reason, traps_.get()));
}

bool MethodProfile::hasTrapped(uint32_t bci, DeoptReason reason) const {
  for (const TrapRecord* trap = traps_.get(); trap != nullptr; trap = trap->next) {
    if (trap->bci == bci && trap->reason == reason) return true;
  }
  return false;
}

}  // namespace demi
