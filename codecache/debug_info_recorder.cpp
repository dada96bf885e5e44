#include "codecache/debug_info_recorder.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "codecache/debug_info_format.h"
#include "codecache/value_coding.h"
#include "core/base/check.h"

namespace demi {
namespace {

using debug_format::ScopeKey;
using debug_format::withFlag;

uint32_t appendStream(std::vector<uint8_t>& section, Unsigned5Writer& stream) {
  const Bytes bytes = stream.bytes();
  section.insert(section.end(), bytes.begin(), bytes.end());
  return static_cast<uint32_t>(section.size());
}

int32_t advance(uint32_t& previous, uint32_t value) {
  return static_cast<int32_t>(value - std::exchange(previous, value));
}

}  // namespace

struct DebugInfoRecorder::State {
  explicit State(ZeroRuns runs)
      : scopes(runs), values(runs), oopMaps(runs), dependencies(runs), siteStream(runs) {}

  uint32_t indexOf(Metadata subject) {
    const auto [entry, isNew] = metadataIndices.try_emplace(subject.bits(), metadata.size());
    if (isNew) metadata.push_back(subject);
    return entry->second;
  }

  uint32_t contextOf(ScopeKey caller, Method& callee) {
    DEMI_CHECK(caller.resume == Resume::After);
    const uint32_t method = indexOf(Metadata(callee));
    const auto [entry, isNew] = contexts.try_emplace(RecordWords{caller.context, caller.bci, method});
    if (!isNew) return entry->second;
    entry->second = scopes.position() + debug_format::kFirstCall;
    scopes.write(caller.context == debug_format::kRootContext ? 0 : entry->second - caller.context);
    scopes.write(caller.bci);
    scopes.write(method);
    return entry->second;
  }

  uint32_t addOopMap(std::span<const Location> references) {
    if (references.empty()) return 0;
    RecordWords places;
    for (const Location location : references) {
      DEMI_ASSERT(location.kind == Location::Kind::Stack || location.kind == Location::Kind::Register);
      places.push_back(
          withFlag(static_cast<uint32_t>(location.value), location.kind == Location::Kind::Register));
    }
    std::ranges::sort(places);
    places.erase(std::ranges::unique(places).begin(), places.end());
    const auto [entry, isNew] = oopMapIds.try_emplace(places, oopMaps.position() + 1);
    if (isNew) {
      oopMaps.write(static_cast<uint32_t>(places.size()));
      uint32_t next = 0;
      for (const uint32_t place : places) oopMaps.write(place - std::exchange(next, place + 1));
    }
    return entry->second;
  }

  uint32_t takePendingObjects() {
    if (pendingObjectCount == 0) return 0;
    const RecordWords words =
        char32_t{std::exchange(pendingObjectCount, 0)} + std::exchange(pendingObjects, {});
    const auto [entry, isNew] = objectListIds.try_emplace(words, scopes.position() + 1);
    if (isNew) writeWords(scopes, words);
    return entry->second;
  }

  void writeScope(ScopeKey& previous, ScopeKey scope) {
    const int32_t contextDelta = advance(previous.context, scope.context);
    if (contextDelta != 0) previous.bci = 0;
    const uint32_t bciDelta = Unsigned5::zigzag(advance(previous.bci, scope.bci));
    siteStream.write(withFlag((bciDelta * debug_format::kResumeKinds) + std::to_underlying(scope.resume),
                              contextDelta != 0));
    if (contextDelta != 0) siteStream.writeSigned(contextDelta);
  }

  void writeSiteGroup(std::span<const Site> group, uint32_t pc) {
    ScopeKey scope;
    uint32_t landingPad = 0;
    for (const Site& site : group) {
      const auto distance = static_cast<uint32_t>(advance(pc, site.pc));
      const uint32_t more = withFlag(site.trap, site.objects != 0);
      siteStream.write(withFlag(withFlag(distance, more != 0), site.landingPad != 0));
      writeScope(scope, ScopeKey::of(site.scope));
      if (site.landingPad != 0) siteStream.writeSigned(advance(landingPad, site.landingPad));
      if (more != 0) siteStream.write(withFlag(more, site.oopMap != 0));
      if (more == 0 || site.oopMap != 0) siteStream.write(site.oopMap);
      if (site.objects != 0) siteStream.write(site.objects);
    }
  }

  // Returns the index.
  std::vector<uint8_t> writeSites() {
    std::vector<uint8_t> index;
    for (size_t first = 0; first < sites.size(); first += debug_format::kSitesPerGroup) {
      const debug_format::IndexEntry entry{.pc = first == 0 ? 0 : sites[first].pc,
                                           .position = siteStream.position()};
      if (first != 0) {
        index.resize(index.size() + sizeof(entry));
        storeUnaligned(&index[index.size() - sizeof(entry)], entry);
      }
      const size_t count = std::min<size_t>(debug_format::kSitesPerGroup, sites.size() - first);
      siteStream.write(scopes.position() + valuesOfGroups[first / debug_format::kSitesPerGroup]);
      writeSiteGroup(std::span(sites).subspan(first, count), entry.pc);
    }
    return index;
  }

  Unsigned5Writer scopes;  // but for their values
  ValuesWriter values;
  Unsigned5Writer oopMaps;
  Unsigned5Writer dependencies;
  Unsigned5Writer siteStream;
  std::vector<Site> sites;
  std::vector<Metadata> metadata;
  std::vector<uint32_t> valuesOfGroups{0};
  uint32_t pendingScopeCount = 0;
  RecordWords pendingObjects;
  uint32_t pendingObjectCount = 0;

  std::unordered_map<uintptr_t, uint32_t> metadataIndices;
  std::unordered_map<RecordWords, uint32_t> contexts;
  std::unordered_map<RecordWords, uint32_t> oopMapIds;
  std::unordered_map<RecordWords, uint32_t> objectListIds;
  std::unordered_set<uint32_t> dependencyWords;
};

DebugInfoRecorder::DebugInfoRecorder(Method& root, ZeroRuns runs) : state_(std::make_unique<State>(runs)) {
  mention(root);
}

DebugInfoRecorder::~DebugInfoRecorder() = default;

ScopeId DebugInfoRecorder::addScope(const Scope& scope, std::span<const Location> locals,
                                    std::span<const Location> stack) {
  State& state = *state_;
  const bool isRoot = scope.caller == ScopeId::None;
  DEMI_CHECK(isRoot == (state.pendingScopeCount == 0));
  DEMI_CHECK(!isRoot || scope.method == state.metadata.front().method());
  state.values.write(state.pendingScopeCount++, locals, stack);
  const uint32_t context =
      isRoot ? debug_format::kRootContext : state.contextOf(ScopeKey::of(scope.caller), *scope.method);
  return ScopeKey{.context = context, .bci = scope.bci, .resume = scope.resume}.id();
}

Location DebugInfoRecorder::addObject(Class& type, int32_t length, std::span<const ObjectPart> parts) {
  RecordWords& words = state_->pendingObjects;
  words += {state_->indexOf(Metadata(type)), Unsigned5::zigzag(length), static_cast<uint32_t>(parts.size())};
  for (const ObjectPart& part : parts) {
    words.push_back((part.offset * debug_format::kPartTypes) + std::to_underlying(part.type));
    appendLocation(words, part.value);
  }
  return {.kind = Location::Kind::Object, .value = state_->pendingObjectCount++};
}

void DebugInfoRecorder::addSite(const Site& site, std::span<const Location> references) {
  State& state = *state_;
  DEMI_CHECK(state.sites.empty() || site.pc > state.sites.back().pc);
  Site& added = state.sites.emplace_back(site);
  added.oopMap = state.addOopMap(references);
  added.objects = state.takePendingObjects();
  state.pendingScopeCount = 0;
  if (state.sites.size() % debug_format::kSitesPerGroup == 0)
    state.valuesOfGroups.push_back(state.values.startGroup());
}

void DebugInfoRecorder::addDependency(const Dependency& dependency) {
  const Metadata subject =
      dependency.method != nullptr ? Metadata(*dependency.method) : Metadata(*dependency.type);
  const uint32_t word =
      (state_->indexOf(subject) * debug_format::kDependencyKinds) + std::to_underlying(dependency.kind);
  if (state_->dependencyWords.insert(word).second) state_->dependencies.write(word);
}

void DebugInfoRecorder::mention(Class& type) { state_->indexOf(Metadata(type)); }

void DebugInfoRecorder::mention(Method& method) { state_->indexOf(Metadata(method)); }

EncodedDebugInfo DebugInfoRecorder::finish() {
  State& state = *state_;
  EncodedDebugInfo info{.pcs = state.writeSites(), .metadata = std::move(state.metadata)};
  info.layout.sites = static_cast<uint32_t>(info.pcs.size());
  appendStream(info.pcs, state.siteStream);
  appendStream(info.data, state.scopes);
  info.layout.oopMaps = appendStream(info.data, state.values.stream);
  info.layout.dependencies = appendStream(info.data, state.oopMaps);
  appendStream(info.data, state.dependencies);
  info.plainSize = info.layout.sites + state.siteStream.plainSize() + state.scopes.plainSize() +
                   state.values.stream.plainSize() + state.oopMaps.plainSize() +
                   state.dependencies.plainSize();
  return info;
}

}  // namespace demi
