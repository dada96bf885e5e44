#include <algorithm>

#include "codecache/code_cache_state.h"
#include "codecache/compiled_code.h"
#include "core/base/check.h"

namespace demi {
namespace {

void verifyScopes(NMethod& code, const Site& site) {
  const DebugInfo info = code.debugInfo();
  const auto isValid = [&](Location location) {
    return location.kind != Location::Kind::Oop || std::cmp_less(location.value, code.oops().size());
  };
  for (ScopeId id = site.scope; id != ScopeId::None;) {
    const Scope scope = info.scope(id);
    DEMI_CHECK(scope.method != nullptr && scope.caller < id);
    id = scope.caller;
  }
  for (const ScopeValues& values : info.values(site))
    DEMI_CHECK(std::ranges::all_of(values.locals, isValid) && std::ranges::all_of(values.stack, isValid));
}

void verifyDebugInfo(NMethod& code) {
  const size_t length = code.instructions().size();
  DEMI_CHECK(code.metadata().front().method() == &code.method());
  code.debugInfo().forEachSite([&](const Site& site) {
    DEMI_CHECK(site.pc <= length && site.landingPad < length);
    DEMI_CHECK(code.siteAt(code.entry() + site.pc).scope == site.scope);
    verifyScopes(code, site);
  });
}

}  // namespace

void CodeCache::verifyBlob(CodeBlob& blob) const {
  const CodeMemory& memory = state_->memory;
  const uint8_t* instructions = blob.section(Section::Code).data();
  DEMI_CHECK(blob.entry() == memory.executable() + memory.offsetOf(instructions));
  DEMI_CHECK(findBlob(blob.entry()) == &blob);
  blob.forEachRelocation(memory.executable(), [&](const Relocation& relocation) {
    const uint8_t* target = blob.targetOf(relocation);
    const auto placed = loadUnaligned<uint32_t>(instructions + relocation.offset);
    DEMI_CHECK(placed == relocation.applyTo(placed, target - (blob.entry() + relocation.offset)));
    const CodeBlob* holder = findBlob(target);
    DEMI_CHECK(relocation.target != Relocation::Target::Stub ? holder == &blob
                                                             : holder != nullptr && !holder->isNMethod());
  });
  if (blob.isNMethod()) verifyDebugInfo(static_cast<NMethod&>(blob));
}

void CodeCache::verify() const {
  const State& state = *state_;
  const Lock lock(state.mutex);
  size_t retiredBytes = 0;
  for (const CodeHeap& heap : state.heaps) {
    // Blobs and free blocks tile the heap, and no two free blocks are neighbours.
    size_t next = heap.range().start;
    size_t used = 0;
    const auto skipFreeBlock = [&] {
      if (const auto block = heap.freeBlocks().find(next); block != heap.freeBlocks().end())
        next += block->second;
    };
    state.forEachBlob(heap, [&](CodeBlob& blob) {
      skipFreeBlock();
      const CodeRange block = state.blockOf(blob);
      DEMI_CHECK(block.start == next);
      next = block.end();
      used += block.size;
      if (blob.isNMethod() && !static_cast<NMethod&>(blob).isInUse()) retiredBytes += block.size;
      verifyBlob(blob);
    });
    skipFreeBlock();
    DEMI_CHECK(next == heap.range().end() && used == heap.usedBytes());
  }
  DEMI_CHECK(retiredBytes == state.retiredBytes);
  for (const NMethod* code : state.holdingYoung) DEMI_CHECK(findBlob(code->entry()) == code);
  for (const NMethod* code : state.retired) DEMI_CHECK(findBlob(code->entry()) == code && !code->isInUse());
}

}  // namespace demi
