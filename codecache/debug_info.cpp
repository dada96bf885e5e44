#include "codecache/debug_info.h"

#include <algorithm>

#include "codecache/debug_info_format.h"
#include "codecache/value_coding.h"
#include "core/model/class.h"

namespace demi {
namespace {

using debug_format::IndexEntry;
using debug_format::ScopeKey;
using debug_format::takeFlag;

// Decodes one group of sites, in order.
class SiteReader {
 public:
  SiteReader(Bytes stream, IndexEntry group) : in_(stream, group.position), pc_(group.pc) {
    if (!in_.atEnd()) values_ = in_.read();
  }

  uint32_t valuesPosition() const { return values_; }
  bool hasNext() const { return left_ > 0 && !in_.atEnd(); }

  [[gnu::always_inline]] Site next() {
    --left_;
    uint32_t head = in_.read();
    const bool hasLandingPad = takeFlag(head);
    const bool hasMore = takeFlag(head);
    Site site{.pc = pc_ += head, .scope = readScope()};
    if (hasLandingPad) site.landingPad = landingPad_ += static_cast<uint32_t>(in_.readSigned());
    if (hasMore) site.trap = in_.read();
    if (!hasMore || takeFlag(site.trap)) site.oopMap = in_.read();
    if (takeFlag(site.trap)) site.objects = in_.read();
    return site;
  }

 private:
  ScopeId readScope() {
    uint32_t word = in_.read();
    if (takeFlag(word)) scope_ = {.context = scope_.context + static_cast<uint32_t>(in_.readSigned())};
    scope_.bci += static_cast<uint32_t>(Unsigned5::unzigzag(word / debug_format::kResumeKinds));
    scope_.resume = static_cast<Resume>(word % debug_format::kResumeKinds);
    return scope_.id();
  }

  Unsigned5Reader in_;
  uint32_t pc_;
  uint32_t values_ = 0;
  uint32_t left_ = debug_format::kSitesPerGroup;
  uint32_t landingPad_ = 0;
  ScopeKey scope_;
};

std::span<const IndexEntry> siteIndexOf(Bytes pcs, uint32_t size) {
  return {reinterpret_cast<const IndexEntry*>(pcs.data()), size / sizeof(IndexEntry)};
}

// The group that would have a site at `pc`.
SiteReader siteGroupAt(Bytes pcs, uint32_t indexSize, uint32_t pc) {
  const std::span index = siteIndexOf(pcs, indexSize);
  const auto next = std::ranges::upper_bound(index, pc, {}, &IndexEntry::pc);
  return {pcs.subspan(indexSize), next == index.begin() ? IndexEntry{} : next[-1]};
}

}  // namespace

Method* Metadata::method() const {
  return (bits_ & kClassTag) != 0 ? nullptr : std::bit_cast<Method*>(bits_);
}

Class& Metadata::type() const {
  return (bits_ & kClassTag) != 0 ? *std::bit_cast<Class*>(bits_ - kClassTag) : *method()->holder;
}

DebugInfo::Streams DebugInfo::streams() const {
  return {.scopes = data_.first(layout_.oopMaps),
          .pcs = pcs_.subspan(layout_.sites),
          .oopMaps = data_.first(layout_.dependencies).subspan(layout_.oopMaps),
          .dependencies = data_.subspan(layout_.dependencies)};
}

std::optional<Site> DebugInfo::siteAt(uint32_t pc) const {
  for (SiteReader group = siteGroupAt(pcs_, layout_.sites, pc); group.hasNext();) {
    const Site site = group.next();
    if (site.pc == pc) return site;
  }
  return std::nullopt;
}

void DebugInfo::forEachSite(FunctionRef<void(const Site&)> visit) const {
  const auto visitGroup = [&](IndexEntry entry) {
    for (SiteReader group(pcs_.subspan(layout_.sites), entry); group.hasNext();) visit(group.next());
  };
  visitGroup({});
  for (const IndexEntry entry : siteIndexOf(pcs_, layout_.sites)) visitGroup(entry);
}

Scope DebugInfo::scope(ScopeId id) const {
  const ScopeKey key = ScopeKey::of(id);
  Scope scope{.method = metadata_.front().method(), .bci = key.bci, .resume = key.resume};
  if (key.context == debug_format::kRootContext) return scope;
  Unsigned5Reader in(data_, key.context - debug_format::kFirstCall);
  const uint32_t distance = in.read();
  scope.caller = ScopeKey{.context = distance == 0 ? debug_format::kRootContext : key.context - distance,
                          .bci = in.read()}
                     .id();
  scope.method = metadata_[in.read()].method();
  return scope;
}

std::vector<ScopeValues> DebugInfo::values(const Site& site) const {
  SiteReader group = siteGroupAt(pcs_, layout_.sites, site.pc);
  Unsigned5Reader in(data_, group.valuesPosition());
  std::vector<KnownValues> known;
  size_t depth = 0;
  for (Site current; current.pc != site.pc;) {
    current = group.next();
    depth = 0;
    for (ScopeId id = current.scope; id != ScopeId::None; id = scope(id).caller) {
      if (depth == known.size()) known.emplace_back();
      readValues(in, known[depth++]);
    }
  }
  std::vector<ScopeValues> all;
  for (auto& values : std::span(known).first(depth)) {
    values.stack.resize(values.operands);
    while (!values.locals.empty() && values.locals.back() == Location{}) values.locals.pop_back();
    all.push_back({.locals = std::move(values.locals), .stack = std::move(values.stack)});
  }
  return all;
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
