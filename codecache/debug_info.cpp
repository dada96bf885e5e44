#include "codecache/debug_info.h"

#include <algorithm>

#include "codecache/debug_info_format.h"
#include "core/model/class.h"

namespace demi {
namespace {

using debug_format::IndexEntry;
using debug_format::takeFlag;

Location readLocation(Unsigned5Reader& in) {
  const uint32_t word = in.read();
  if (word == 0) return {};
  const auto kind = static_cast<Location::Kind>(1 + ((word - 1) % debug_format::kLocationKinds));
  const uint32_t payload = (word - 1) / debug_format::kLocationKinds;
  if (kind != Location::Kind::Constant) return {.kind = kind, .value = payload};
  if (payload != 0) return Location::constant(Unsigned5::unzigzag(payload));
  const uint64_t low = in.read();
  return Location::constant(static_cast<int64_t>(low | (uint64_t{in.read()} << 32)));
}

// Skips the locations if nobody wants them.
void readLocations(Unsigned5Reader& in, uint32_t count, std::vector<Location>* locations) {
  if (locations != nullptr) locations->reserve(count);
  for (; count > 0; --count) {
    const Location location = readLocation(in);
    if (locations != nullptr) locations->push_back(location);
  }
}

Scope readScope(Bytes data, std::span<const Metadata> metadata, ScopeId id, ScopeValues* values) {
  const uint32_t owner = std::to_underlying(id) - 1;
  Unsigned5Reader in(data, owner);
  uint32_t head = in.read();
  const uint32_t frameDistance = in.read();
  if (takeFlag(head) && (frameDistance == 0 || values != nullptr)) {
    readLocations(in, in.read(), values != nullptr ? &values->stack : nullptr);
  }
  Scope scope{.method = metadata.front().method(),
              .bci = head / debug_format::kResumeKinds,
              .resume = static_cast<Resume>(head % debug_format::kResumeKinds)};

  const uint32_t frame = frameDistance == 0 ? in.positionIn(data) : owner - frameDistance;
  in = Unsigned5Reader(data, frame);
  uint32_t localCount = in.read();
  if (takeFlag(localCount)) {
    scope.caller = ScopeId{frame - in.read() + 1};
    scope.method = metadata[in.read()].method();
  }
  if (values != nullptr) readLocations(in, localCount, &values->locals);
  return scope;
}

// Decodes one group of sites, and stops early when `visit` returns false.
template <class Visitor>
void readSiteGroup(Bytes stream, IndexEntry group, const Visitor& visit) {
  Unsigned5Reader in(stream, group.position);
  uint32_t pc = group.pc;
  uint32_t scope = 0;
  uint32_t landingPad = 0;
  for (uint32_t i = 0; i < debug_format::kSitesPerGroup && !in.atEnd(); ++i) {
    uint32_t head = in.read();
    const bool hasLandingPad = takeFlag(head);
    const bool hasMore = takeFlag(head);
    pc += head;
    scope += static_cast<uint32_t>(in.readSigned());
    Site site{.pc = pc, .scope = ScopeId{scope}, .oopMap = in.read()};
    if (hasLandingPad) site.landingPad = landingPad += static_cast<uint32_t>(in.readSigned());
    if (hasMore) site.trap = in.read();
    if (takeFlag(site.trap)) site.objects = in.read();
    if (!visit(site)) return;
  }
}

std::span<const IndexEntry> siteIndexOf(Bytes pcs, uint32_t size) {
  return {reinterpret_cast<const IndexEntry*>(pcs.data()), size / sizeof(IndexEntry)};
}

}  // namespace

Method* Metadata::method() const {
  return (bits_ & kClassTag) != 0 ? nullptr : std::bit_cast<Method*>(bits_);
}

Class& Metadata::type() const {
  return (bits_ & kClassTag) != 0 ? *std::bit_cast<Class*>(bits_ - kClassTag) : *method()->holder;
}

std::array<Bytes, DebugInfo::kStreamNames.size()> DebugInfo::streams() const {
  return {data_.first(layout_.oopMaps), data_.first(layout_.dependencies).subspan(layout_.oopMaps),
          data_.subspan(layout_.dependencies), pcs_.subspan(layout_.sites)};
}

std::optional<Site> DebugInfo::siteAt(uint32_t pc) const {
  const std::span index = siteIndexOf(pcs_, layout_.sites);
  const auto next = std::ranges::upper_bound(index, pc, {}, &IndexEntry::pc);
  std::optional<Site> found;
  readSiteGroup(pcs_.subspan(layout_.sites), next == index.begin() ? IndexEntry{} : next[-1],
                [&](const Site& site) {
                  if (site.pc == pc) found = site;
                  return site.pc < pc;
                });
  return found;
}

void DebugInfo::forEachSite(FunctionRef<void(const Site&)> visit) const {
  const auto visitGroup = [&](IndexEntry group) {
    readSiteGroup(pcs_.subspan(layout_.sites), group, [&](const Site& site) {
      visit(site);
      return true;
    });
  };
  visitGroup({});
  for (const IndexEntry group : siteIndexOf(pcs_, layout_.sites)) visitGroup(group);
}

Scope DebugInfo::scope(ScopeId id) const { return readScope(data_, metadata_, id, nullptr); }

ScopeValues DebugInfo::values(ScopeId id) const {
  ScopeValues values;
  readScope(data_, metadata_, id, &values);
  return values;
}

std::vector<EliminatedObject> DebugInfo::objects(const Site& site) const {
  if (site.objects == 0) return {};
  Unsigned5Reader in(data_, site.objects - 1);
  std::vector<EliminatedObject> objects(in.read());
  for (EliminatedObject& object : objects) {
    object.type = &metadata_[in.read()].type();
    object.length = in.readSigned();
    object.parts.resize(in.read());
    for (ObjectPart& part : object.parts) {
      const uint32_t word = in.read();
      part = {.offset = word / debug_format::kPartTypes,
              .type = static_cast<JavaType>(word % debug_format::kPartTypes),
              .value = readLocation(in)};
    }
  }
  return objects;
}

void DebugInfo::forEachReference(const Site& site, FunctionRef<void(Location)> visit) const {
  if (site.oopMap == 0) return;
  Unsigned5Reader in(data_, layout_.oopMaps + site.oopMap - 1);
  uint32_t place = 0;
  for (uint32_t count = in.read(); count > 0; --count) {
    place += in.read();
    uint32_t word = place++;
    visit(takeFlag(word) ? Location::inRegister(word) : Location::onStack(word));
  }
}

void DebugInfo::forEachDependency(FunctionRef<void(const Dependency&)> visit) const {
  for (Unsigned5Reader in(data_, layout_.dependencies); !in.atEnd();) {
    const uint32_t word = in.read();
    const Metadata subject = metadata_[word / debug_format::kDependencyKinds];
    visit({.kind = static_cast<Dependency::Kind>(word % debug_format::kDependencyKinds),
           .type = &subject.type(),
           .method = subject.method()});
  }
}

}  // namespace demi
