#include "codecache/debug_info_recorder.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "codecache/debug_info_format.h"
#include "core/base/check.h"

namespace demi {
namespace {

using debug_format::withFlag;

// The words of a record before they are written, which is also the key by which equal records are shared.
using RecordWords = std::u32string;

void appendLocation(RecordWords& words, Location location) {
  if (location.kind == Location::Kind::Constant) location = Location::constant(location.value);
  const auto append = [&](uint32_t payload) {
    words.push_back((payload * debug_format::kLocationKinds) + std::to_underlying(location.kind));
  };
  if (location.kind != Location::Kind::Constant) {
    append(static_cast<uint32_t>(location.value));
  } else if (location.value > -debug_format::kSmallConstantLimit &&
             location.value < debug_format::kSmallConstantLimit) {
    append(Unsigned5::zigzag(static_cast<int32_t>(location.value)));
  } else {
    append(0);
    words.push_back(static_cast<uint32_t>(location.value));
    words.push_back(static_cast<uint32_t>(location.value >> 32));
  }
}

void writeWords(Unsigned5Writer& out, std::u32string_view words) {
  for (const char32_t word : words) out.write(word);
}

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
  explicit State(ZeroRuns runs) : scopes(runs), oopMaps(runs), dependencies(runs), siteStream(runs) {}

  uint32_t indexOf(Metadata subject) {
    const auto [entry, isNew] = metadataIndices.try_emplace(subject.bits(), metadata.size());
    if (isNew) metadata.push_back(subject);
    return entry->second;
  }

  // `frame` is the caller, the method, the count of locals and then their words.
  void writeFrame(const RecordWords& frame) {
    const uint32_t position = scopes.position();
    framePositions.emplace(frame, position);
    const uint32_t caller = frame[0];
    scopes.write(withFlag(frame[2], caller != 0));
    if (caller != 0) {
      scopes.write(position - (caller - 1));
      scopes.write(frame[1]);
    }
    writeWords(scopes, std::u32string_view(frame).substr(3));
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

  void writeSiteGroup(std::span<const Site> group, uint32_t pc) {
    uint32_t scope = 0;
    uint32_t landingPad = 0;
    for (const Site& site : group) {
      const auto distance = static_cast<uint32_t>(advance(pc, site.pc));
      const uint32_t more = withFlag(site.trap, site.objects != 0);
      siteStream.write(withFlag(withFlag(distance, more != 0), site.landingPad != 0));
      siteStream.writeSigned(advance(scope, std::to_underlying(site.scope)));
      siteStream.write(site.oopMap);
      if (site.landingPad != 0) siteStream.writeSigned(advance(landingPad, site.landingPad));
      if (more != 0) siteStream.write(more);
      if (site.objects != 0) siteStream.write(site.objects);
    }
  }

  // Returns the index.
  std::vector<uint8_t> writeSites() {
    std::ranges::sort(sites, {}, &Site::pc);
    DEMI_CHECK(std::ranges::adjacent_find(sites, {}, &Site::pc) == sites.end());
    std::vector<uint8_t> index;
    for (size_t first = 0; first < sites.size(); first += debug_format::kSitesPerGroup) {
      const debug_format::IndexEntry entry{.pc = first == 0 ? 0 : sites[first].pc,
                                           .position = siteStream.position()};
      if (first != 0) {
        index.resize(index.size() + sizeof(entry));
        storeUnaligned(&index[index.size() - sizeof(entry)], entry);
      }
      const size_t count = std::min<size_t>(debug_format::kSitesPerGroup, sites.size() - first);
      writeSiteGroup(std::span(sites).subspan(first, count), entry.pc);
    }
    return index;
  }

  Unsigned5Writer scopes;
  Unsigned5Writer oopMaps;
  Unsigned5Writer dependencies;
  Unsigned5Writer siteStream;
  std::vector<Site> sites;
  std::vector<Metadata> metadata;
  RecordWords pendingObjects;
  uint32_t pendingObjectCount = 0;

  std::unordered_map<uintptr_t, uint32_t> metadataIndices;
  std::unordered_map<RecordWords, uint32_t> scopeIds;
  std::unordered_map<RecordWords, uint32_t> framePositions;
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
  while (!locals.empty() && locals.back() == Location{}) locals = locals.first(locals.size() - 1);
  RecordWords frame{std::to_underlying(scope.caller), state.indexOf(Metadata(*scope.method)),
                    static_cast<uint32_t>(locals.size())};
  DEMI_CHECK(scope.caller != ScopeId::None || frame[1] == 0);
  for (const Location location : locals) appendLocation(frame, location);

  const uint32_t head =
      withFlag((scope.bci * debug_format::kResumeKinds) + std::to_underlying(scope.resume), !stack.empty());
  RecordWords operands;
  if (!stack.empty()) operands.push_back(static_cast<uint32_t>(stack.size()));
  for (const Location location : stack) appendLocation(operands, location);

  const uint32_t position = state.scopes.position();
  const auto [entry, isNew] = state.scopeIds.try_emplace(char32_t{head} + operands + frame, position + 1);
  if (isNew) {
    const auto shared = state.framePositions.find(frame);
    const bool isShared = shared != state.framePositions.end();
    state.scopes.write(head);
    state.scopes.write(isShared ? position - shared->second : 0);
    writeWords(state.scopes, operands);
    if (!isShared) state.writeFrame(frame);
  }
  return ScopeId{entry->second};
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
  Site& added = state_->sites.emplace_back(site);
  added.oopMap = state_->addOopMap(references);
  added.objects = state_->takePendingObjects();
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
  info.layout.oopMaps = appendStream(info.data, state.scopes);
  info.layout.dependencies = appendStream(info.data, state.oopMaps);
  appendStream(info.data, state.dependencies);
  info.plainSize = info.layout.sites + state.siteStream.plainSize() + state.scopes.plainSize() +
                   state.oopMaps.plainSize() + state.dependencies.plainSize();
  return info;
}

}  // namespace demi
