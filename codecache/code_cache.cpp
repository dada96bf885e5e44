#include "codecache/code_cache.h"

#include <algorithm>
#include <new>
#include <numeric>

#include "codecache/code_cache_state.h"
#include "codecache/compiled_code.h"
#include "core/model/class.h"
#include "core/model/class_group.h"

namespace demi {
namespace {

void setSectionSize(CodeBlob::SectionSizes& sizes, Section section, size_t size) {
  sizes[std::to_underlying(section)] = static_cast<uint32_t>(size);
}

CodeBlob::SectionSizes sectionSizesFor(size_t headerSize, const MachineCode& code, Bytes relocations) {
  CodeBlob::SectionSizes sizes{};
  const size_t mainSize = code.bytes.size() - code.stubSize;
  setSectionSize(sizes, Section::Header, alignUp(headerSize, CodeBlob::kAlignment));
  setSectionSize(sizes, Section::Code, mainSize);
  setSectionSize(sizes, Section::Stub, alignUp(code.bytes.size(), alignof(Metadata)) - mainSize);
  setSectionSize(sizes, Section::Relocations, relocations.size());
  return sizes;
}

// The compiler's constants, and then a mirror for each group of classes that the code must not outlive.
std::vector<Ref> oopsFor(const CompiledCode& code) {
  std::vector<Ref> oops;
  oops.reserve(code.oops.size());
  for (const Ref* root : code.oops) oops.push_back(*root);
  std::vector<const ClassGroup*> groups;
  for (const Metadata mentioned : code.debugInfo.metadata) {
    const Class& type = mentioned.type();
    if (type.group->isPermanent || std::ranges::find(groups, type.group) != groups.end()) continue;
    groups.push_back(type.group);
    oops.push_back(type.mirror);
  }
  return oops;
}

struct NMethodContents {
  NMethodContents(const CompiledCode& code, const uint8_t* cacheStart)
      : relocations(CodeBlob::encodeRelocations(code.machineCode.relocations, cacheStart)),
        oops(oopsFor(code)),
        sizes(sectionSizesFor(sizeof(NMethod), code.machineCode, relocations)) {
    setSectionSize(sizes, Section::Metadata, code.debugInfo.metadata.size() * sizeof(Metadata));
    setSectionSize(sizes, Section::Oops, oops.size() * sizeof(Ref));
    setSectionSize(sizes, Section::Pcs, code.debugInfo.pcs.size());
    setSectionSize(sizes, Section::Data, code.debugInfo.data.size());
  }

  std::vector<uint8_t> relocations;
  std::vector<Ref> oops;
  CodeBlob::SectionSizes sizes;
};

size_t blockSizeOf(const CodeBlob::SectionSizes& sizes) {
  return alignUp(std::accumulate(sizes.begin(), sizes.end(), size_t{0}), CodeBlob::kAlignment);
}

}  // namespace

CodeCache::State::State(const Flags& vmFlags, Log& vmLog, uintptr_t wanted)
    : flags(vmFlags),
      log(vmLog),
      heaps(makeCodeHeaps(vmFlags)),
      memory(heaps.back().range().end(), wanted),
      starts(memory.size()) {}

CodeHeap& CodeCache::State::heapAt(std::span<CodeHeap> heaps, size_t offset) {
  return *std::ranges::find_if(heaps, [&](const CodeHeap& heap) { return heap.range().contains(offset); });
}

std::optional<size_t> CodeCache::State::allocateIn(std::span<CodeHeap> heaps, CodeHeapKind kind,
                                                   size_t size) {
  using enum CodeHeapKind;
  for (const CodeHeapKind lender : {kind, NonProfiled, Profiled, NonNMethods}) {
    if (const std::optional offset = heaps[std::to_underlying(lender) % heaps.size()].allocate(size))
      return offset;
  }
  return std::nullopt;
}

void* CodeCache::State::allocate(CodeHeapKind kind, size_t size) {
  const std::optional offset = allocateIn(heaps, kind, size);
  if (!offset) {
    ++fullCount;
    return nullptr;
  }
  maxUsedBytes = std::max(maxUsedBytes, usedBytes());
  return memory.writable() + *offset;
}

size_t CodeCache::State::usedBytes() const {
  size_t used = 0;
  for (const CodeHeap& heap : heaps) used += heap.usedBytes();
  return used;
}

void CodeCache::State::forEachBlob(const CodeHeap& heap, FunctionRef<void(CodeBlob&)> visit) const {
  const size_t top = heap.top();
  for (size_t at = heap.range().start; (at = starts.startAtOrAfter(at, top)) < top;
       at = blockOf(blobAt(at)).end()) {
    visit(blobAt(at));
  }
}

void CodeCache::State::forEachBlob(FunctionRef<void(CodeBlob&)> visit) const {
  for (const CodeHeap& heap : heaps) forEachBlob(heap, visit);
}

CodeCache::CodeCache(const Flags& flags, Log& log, uintptr_t wanted)
    : state_(std::make_unique<State>(flags, log, wanted)) {}

CodeCache::~CodeCache() = default;

void CodeCache::setUsers(CodeUsers& users) { state_->users = &users; }

const StubBlob& CodeCache::addStub(BlobKind kind, std::string_view name, const MachineCode& code,
                                   std::vector<StubSymbol> symbols) {
  const std::vector relocations = CodeBlob::encodeRelocations(code.relocations, state_->memory.executable());
  const CodeBlob::SectionSizes sizes = sectionSizesFor(sizeof(StubBlob), code, relocations);
  const Lock lock(state_->mutex);
  void* block = state_->allocate(CodeHeapKind::NonNMethods, blockSizeOf(sizes));
  if (block == nullptr) throw std::bad_alloc();
  auto* stub = new (block) StubBlob(kind, name, sizes);
  stub->symbols_ = state_->stubSymbols.emplace_back(std::move(symbols));
  finish(*stub, code, relocations);
  return *stub;
}

size_t CodeCache::blockSizeFor(const CompiledCode& code) const {
  return blockSizeOf(NMethodContents(code, state_->memory.executable()).sizes);
}

NMethod* CodeCache::add(const CompileId& id, const CompiledCode& code) {
  const NMethodContents contents(code, state_->memory.executable());
  const Lock lock(state_->mutex);
  void* block = state_->allocate(State::heapKindFor(id.level), blockSizeOf(contents.sizes));
  if (block == nullptr) return nullptr;
  auto* nmethod = new (block) NMethod(id, code, contents.sizes);
  nmethod->fill(Section::Metadata, std::as_bytes(std::span(code.debugInfo.metadata)));
  nmethod->fill(Section::Oops, std::as_bytes(std::span(contents.oops)));
  nmethod->fill(Section::Pcs, std::as_bytes(std::span(code.debugInfo.pcs)));
  nmethod->fill(Section::Data, std::as_bytes(std::span(code.debugInfo.data)));
  nmethod->noteUse(epoch());
  finish(*nmethod, code.machineCode, contents.relocations);
  state_->dependencies.add(*nmethod);
  if (!contents.oops.empty()) state_->holdingYoung.push_back(nmethod);
  return nmethod;
}

NMethod* CodeCache::addCopy(const CompileId& id, const NMethod& code) {
  const Lock lock(state_->mutex);
  void* block = state_->allocate(State::heapKindFor(id.level), alignUp(code.size(), CodeBlob::kAlignment));
  if (block == nullptr) return nullptr;
  auto* nmethod = static_cast<NMethod*>(std::memcpy(block, static_cast<const void*>(&code), code.size()));
  nmethod->id_ = id;
  nmethod->noteUse(epoch());
  nmethod->relocate(state_->memory);
  state_->starts.add(state_->memory.offsetOf(nmethod));
  state_->dependencies.add(*nmethod);
  if (!nmethod->oops().empty()) state_->holdingYoung.push_back(nmethod);
  return nmethod;
}

void CodeCache::finish(CodeBlob& blob, const MachineCode& code, Bytes relocations) {
  blob.fill(Section::Code, std::as_bytes(std::span(code.bytes)));
  blob.fill(Section::Relocations, std::as_bytes(relocations));
  blob.relocate(state_->memory);
  state_->starts.add(state_->memory.offsetOf(&blob));
}

bool CodeCache::retire(NMethod& code, NMethod::State state) {
  const Lock lock(state_->mutex);
  if (code.state() >= state) return false;
  if (code.isInUse()) {
    state_->retired.push_back(&code);
    state_->retiredBytes += state_->blockOf(code).size;
  }
  // Until then its frames may run on, and still rely on what it assumed.
  if (state == NMethod::State::Invalidated) state_->dependencies.remove(code);
  code.state_.set(state);
  return true;
}

CodeBlob* CodeCache::findBlob(const void* pc) const {
  const size_t offset =
      reinterpret_cast<uintptr_t>(pc) - reinterpret_cast<uintptr_t>(state_->memory.executable());
  if (offset >= state_->memory.size()) return nullptr;
  const std::optional start = state_->starts.startAtOrBefore(offset);
  if (!start) return nullptr;
  CodeBlob& blob = state_->blobAt(*start);
  return offset - *start < blob.size() ? &blob : nullptr;
}

NMethod* CodeCache::findNMethod(const void* pc) const {
  CodeBlob* blob = findBlob(pc);
  return blob != nullptr && blob->isNMethod() ? static_cast<NMethod*>(blob) : nullptr;
}

std::vector<NMethod*> CodeCache::nmethods() const {
  std::vector<NMethod*> all;
  const Lock lock(state_->mutex);
  state_->forEachBlob([&](CodeBlob& blob) {
    if (blob.isNMethod()) all.push_back(static_cast<NMethod*>(&blob));
  });
  return all;
}

std::vector<NMethod*> CodeCache::dependentsBrokenBy(const Class& loaded) const {
  const Lock lock(state_->mutex);
  return state_->dependencies.brokenBy(loaded);
}

CodeCache::Usage CodeCache::usage() const {
  const Lock lock(state_->mutex);
  Usage usage{
      .capacity = state_->memory.size(), .used = state_->usedBytes(), .retired = state_->retiredBytes};
  for (const CodeHeap& heap : state_->heaps) {
    usage.largestFreeBlock = std::max(usage.largestFreeBlock, heap.largestFreeBlock());
  }
  return usage;
}

void CodeCache::forEachHeap(FunctionRef<void(const HeapUsage&)> visit) const {
  const Lock lock(state_->mutex);
  for (const CodeHeap& heap : state_->heaps) {
    visit({.name = heap.name(),
           .start = heap.range().start,
           .size = heap.range().size,
           .used = heap.usedBytes(),
           .maxUsed = heap.maxUsedBytes()});
  }
}

std::vector<CodeCache::HeapUsage> CodeCache::heaps() const {
  std::vector<HeapUsage> heaps;
  forEachHeap([&](const HeapUsage& heap) { heaps.push_back(heap); });
  return heaps;
}

const uint8_t* CodeCache::start() const { return state_->memory.executable(); }

void CodeCache::forEachBlob(FunctionRef<void(const CodeBlob&)> visit) const {
  const Lock lock(state_->mutex);
  state_->forEachBlob(visit);
}

size_t CodeCache::residentBytes() const { return state_->memory.residentBytes(); }

}  // namespace demi
