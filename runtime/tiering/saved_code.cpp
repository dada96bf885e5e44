#include "runtime/tiering/saved_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "codecache/code_cache.h"
#include "compiler/codegen/cpu.h"
#include "compiler/codegen/stubs.h"
#include "compiler/leaf_functions.h"
#include "core/base/if_memory_allows.h"
#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "gc/heap.h"
#include "gc/heap_host.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/installed_code.h"
#include "runtime/tiering/recompilation_policy.h"
#include "runtime/tiering/tiering_state.h"

namespace demi {
namespace {

// One word, which the nmethod follows. Places count words, and the first word is unused.
struct SavedRecord {
  uint32_t next;  // of the same method, or 0
  uint32_t firstOop;
};

size_t wordsOf(const NMethod& code) { return alignUp(code.size(), sizeof(uint64_t)) / sizeof(uint64_t); }

// Where the grants are narrower, the VM guards a method that compiled code might have inlined.
bool hasAllNativeGrants(const Grants& grants) { return grants.rawMemory && grants.nativeLibraries; }

}  // namespace

SavedCode::Copy::Copy(const NMethod& original) : words_(wordsOf(original)) {
  std::memcpy(words_.data(), static_cast<const void*>(&original), original.size());
}

std::string SavedCode::settings() const {
  const Flags& flags = vm_.flags();
  const HeapAccess& heap = vm_.heap().access();
  const auto below = [&](const void* table) {
    return table != nullptr ? heap.base - static_cast<const std::byte*>(table) : 0;
  };
  const CodeBlob* stubs = cache_.findBlob(stubs_.interpreterEntry);
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", below(heap.barrier.cards),
                     below(heap.barrier.summary), below(static_cast<const void*>(heap.classes)),
                     below(heap.snapshot), stubs != nullptr ? stubs->size() : 0, flags.Inline,
                     flags.MaxInlineSize, flags.FreqInlineSize, flags.MaxInlineLevel, flags.UseZeroRuns,
                     flags.DisablePasses, flags.CompileCommand);
}

SavedCode::Places SavedCode::save(SnapshotWriter& out, std::span<Method* const> methods) const {
  Places places;
  std::vector<uint64_t> records(1);
  std::vector<SavedRef> oops;
  const auto add = [&](NMethod& code) {
    Method& method = code.method();
    // The wrapper of a host's function is made for that function.
    if (method.access.isNative() && !code.id().isSaved && method.body().nativeFunction.get() == nullptr)
      return;
    code.translate([&](uintptr_t address) {
      const auto* pointer = std::bit_cast<const void*>(address);
      if (const std::optional saved = out.savedAddressOf(pointer)) return *saved;
      const std::optional number = LeafEntry::numberOf(pointer);
      if (!number) DEMI_UNREACHABLE("compiled code has a pointer that a snapshot cannot keep");
      return uintptr_t{*number};
    });
    const SavedRecord record{.next = std::exchange(places[&method], static_cast<uint32_t>(records.size())),
                             .firstOop = static_cast<uint32_t>(oops.size())};
    records.push_back(std::bit_cast<uint64_t>(record));
    const auto* words = reinterpret_cast<const uint64_t*>(&code);
    records.insert(records.end(), words, words + wordsOf(code));
    oops.insert(oops.end(), code.oops().begin(), code.oops().end());
  };
  for (const Method* method : methods) forEachCopy(*method, add);
  // Code for loops is installed last, and so is added first.
  std::vector inUse = cache_.nmethods();
  std::ranges::stable_partition(inUse, [](const NMethod* code) { return code->id().isOsr(); });
  for (const NMethod* code : inUse) {
    if (code->isInUse()) add(Copy(*code).code());
  }
  out.putText(settings());
  out.put(codegen::Cpu(vm_.flags()).features());
  out.put(hasAllNativeGrants(vm_.config().grants));
  out.putArray(records);
  out.putArray(oops);
  return places;
}

std::string_view SavedCode::restore(SnapshotReader& in, const AddressShift& shift) {
  const std::string_view savedSettings = in.takeText();
  const auto features = in.take<uint32_t>();
  const auto hadAllNativeGrants = in.take<bool>();
  const std::span records = in.takeArray<const uint64_t>();
  const std::span oops = in.takeArray<SavedRef>();
  if (oops.empty() && records.size() == 1) return "";
  if ((features & ~codegen::Cpu(vm_.flags()).features()) != 0)
    return "it needs a feature that this CPU lacks";
  if (savedSettings != settings()) return "it was compiled with other flags, or for another collector";
  if (hadAllNativeGrants && !hasAllNativeGrants(vm_.config().grants))
    return "it was compiled under wider grants";
  shift_ = shift;
  records_ = records;
  oops_ = oops;
  return "";
}

void SavedCode::forEachCopy(const Method& method, FunctionRef<void(NMethod&)> visit) const {
  const MethodBody* body = method.decoded.get();
  const TieringState* state = body != nullptr ? body->tiering.get() : nullptr;
  for (uint32_t place = state != nullptr && !records_.empty() ? state->savedCode : 0; place != 0;) {
    const auto record = std::bit_cast<SavedRecord>(records_[place]);
    Copy copy(*reinterpret_cast<const NMethod*>(&records_[place + 1]));
    place = record.next;
    NMethod& code = copy.code();
    const std::span oops = oops_.subspan(record.firstOop, code.oops().size());
    // Its classes may have been unloaded too, so nothing else of it is read.
    if (std::ranges::count(oops, Ref::Null) != 0) continue;
    std::ranges::copy(oops, code.oops().begin());
    code.translate([this](uintptr_t saved) {
      return saved <= UINT32_MAX
                 ? std::bit_cast<uintptr_t>(LeafEntry::addressOf(static_cast<uint32_t>(saved)))
                 : shift_(saved);
    });
    bool holds = true;
    code.debugInfo().forEachDependency([&](const Dependency& dependency) { holds &= dependency.holds(); });
    if (holds) visit(code);
  }
}

bool SavedCode::isAllowed(CompLevel level) const {
  const Flags& flags = vm_.flags();
  if (flags.TieredCompilation) return std::to_underlying(level) <= flags.TieredStopAtLevel;
  return level == CompLevel::None || level == CompLevel::FullOptimization;
}

void SavedCode::install(const JitLock& lock, Method& method) {
  TieringState& state = TieringState::of(lock, method);
  if (state.savedCode == 0) return;
  const NoSafepointScope noSafepoint;
  ifMemoryAllows([&] {
    forEachCopy(method, [&](NMethod& code) {
      CompileId id = code.id();
      if (!isAllowed(id.level) ||
          (method.access.isNative() && method.body().foreignFunction.get() != nullptr))
        return;
      for (const Ref oop : code.oops()) vm_.heap().access().keepAlive(oop);
      events_.started(lock, id);
      NMethod* added = cache_.addCopy(id, code);
      if (added == nullptr) return events_.discarded(lock, id, "no room in the code cache");
      events_.installed(lock, *added);
      installed_.publish(lock, *added);
      recompilation_.onInstalled(lock, id);
    });
  });
  state.savedCode = 0;
  method.awaitsSavedCode.set(false);
}

void SavedCode::scanRoots(const RootScanner& scan) {
  if (scan.isYoungOnly()) return;
  for (Ref& oop : oops_) {
    if (oop != Ref::Null) scan(oop);
  }
}

}  // namespace demi
