#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <set>

#include "codecache/debug_info_recorder.h"
#include "tests/codecache/fake_classes.h"

namespace demi {
namespace {

using Locations = std::vector<Location>;
using Places = std::multiset<std::pair<Location::Kind, int64_t>>;

struct RecordedSite {
  Site site;
  std::vector<std::pair<Scope, ScopeValues>> scopes;  // innermost first
  Places references;
};

class RandomSites {
 public:
  RandomSites(uint32_t seed, FakeClass& holder) : random_(seed), holder_(holder) {}

  RecordedSite record(DebugInfoRecorder& recorder, uint32_t pc) {
    RecordedSite recorded{
        .site = {.pc = pc, .landingPad = below(3) * below(90000), .trap = below(2) * below(30)}};
    for (uint32_t depth = below(5); depth > 0; --depth) {
      const bool isRoot = recorded.site.scope == ScopeId::None;
      const Scope scope{.caller = recorded.site.scope,
                        .method = &holder_.methods[isRoot ? 0 : below(3)],
                        .bci = below(2) * below(65536),
                        .resume = depth == 1 ? static_cast<Resume>(below(3)) : Resume::After};
      // Often with few changes, or none.
      ScopeValues& values = latest_[recorded.scopes.size()];
      if (below(3) == 0) values.locals = locations(below(4) * below(30));
      if (below(3) == 0) values.stack = locations(below(3) * below(4) * below(6));
      if (below(3) == 0 && !values.locals.empty())
        values.locals[below(values.locals.size())] = locations(1)[0];
      recorded.site.scope = recorder.addScope(scope, values.locals, values.stack);
      recorded.scopes.emplace(recorded.scopes.begin(), scope, values);
    }
    Locations references;
    for (uint32_t count = below(6); count > 0; --count) {
      const Location place =
          below(2) == 0 ? Location::inRegister(below(4)) : Location::onStack(below(2) * below(500));
      references.push_back(place);
      if (!recorded.references.contains({place.kind, place.value}))
        recorded.references.emplace(place.kind, place.value);
    }
    recorder.addSite(recorded.site, references);
    return recorded;
  }

 private:
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }

  Locations locations(uint32_t count) {
    Locations result(count);
    for (Location& location : result) {
      const auto bits = static_cast<int64_t>(random_());
      const std::array choices{Location::onStack(below(300)), Location::inRegister(below(64)),
                               Location::oop(below(9)), Location::constant(bits >> below(64))};
      if (below(3) == 0) location = choices[below(4)];
    }
    return result;
  }

  std::mt19937_64 random_;
  FakeClass& holder_;
  std::array<ScopeValues, 4> latest_;
};

void checkRecordedSite(const DebugInfo& info, const RecordedSite& expected) {
  const std::optional site = info.siteAt(expected.site.pc);
  REQUIRE(site);
  CHECK(site->landingPad == expected.site.landingPad);
  CHECK(site->trap == expected.site.trap);
  Places references;
  info.forEachReference(*site, [&](Location place) { references.emplace(place.kind, place.value); });
  CHECK(references == expected.references);

  ScopeId id = site->scope;
  std::vector allValues = info.values(*site);
  REQUIRE(allValues.size() == expected.scopes.size());
  for (const auto& [scope, values] : expected.scopes) {
    const Scope decoded = info.scope(id);
    CHECK((decoded.method == scope.method && decoded.bci == scope.bci && decoded.resume == scope.resume));
    ScopeValues decodedValues = allValues.back();
    allValues.pop_back();
    CHECK(decodedValues.locals.size() <= values.locals.size());
    decodedValues.locals.resize(values.locals.size());
    CHECK(decodedValues.locals == values.locals);
    CHECK(decodedValues.stack == values.stack);
    id = decoded.caller;
  }
  CHECK(id == ScopeId::None);
}

TEST_CASE("debug info decodes to what was recorded, around every size of the index") {
  FakeClass holder;
  for (const uint32_t count : {0, 1, 15, 16, 17, 32, 33, 700}) {
    for (const ZeroRuns runs : {ZeroRuns::On, ZeroRuns::Off}) {
      CAPTURE(count);
      DebugInfoRecorder recorder(holder.methods[0], runs);
      RandomSites random(count, holder);
      std::vector<RecordedSite> sites;
      for (uint32_t i = 1; i <= count; ++i) sites.push_back(random.record(recorder, (i * i) + (5 * i)));
      const EncodedDebugInfo encoded = recorder.finish();

      for (const RecordedSite& site : sites) {
        checkRecordedSite(encoded.view(), site);
        CHECK(!encoded.view().siteAt(site.site.pc + 1));
      }
      uint32_t visited = 0;
      encoded.view().forEachSite([&](const Site& site) { CHECK(site.pc == sites[visited++].site.pc); });
      CHECK(visited == count);
      const size_t stored = encoded.data.size() + encoded.pcs.size();
      if (runs == ZeroRuns::Off) CHECK(stored == encoded.plainSize);
      if (runs == ZeroRuns::On && count == 700) CHECK(stored < encoded.plainSize);
    }
  }
}

TEST_CASE("a site stores only the values that differ from the one before") {
  FakeClass holder;
  const auto dataSizeOf = [&](uint32_t sites, bool changes) {
    DebugInfoRecorder recorder(holder.methods[0]);
    Locations locals(100, Location::onStack(3));
    const Locations references = locals;
    for (uint32_t i = 0; i < sites; ++i) {
      if (changes) locals[1] = Location::inRegister(i);
      const ScopeId scope = recorder.addScope({.method = holder.methods.data(), .bci = i}, locals, {});
      recorder.addSite({.pc = 5 * (i + 1), .scope = scope}, references);
    }
    return recorder.finish().data.size();
  };
  // One run of zeros; or for each site a mask and a location.
  CHECK(dataSizeOf(10, false) == dataSizeOf(1, false) + 2);
  CHECK(dataSizeOf(10, true) == dataSizeOf(1, true) + 18);
}

TEST_CASE("eliminated objects belong to their site, and equal ones stay apart") {
  FakeClass holder;
  DebugInfoRecorder recorder(holder.methods[0]);
  const std::vector<ObjectPart> leaf{
      {.offset = 8, .type = JavaType::Double, .value = Location::constant(INT64_MIN)}};
  const Location first = recorder.addObject(holder.type, 0, leaf);
  const Location second = recorder.addObject(holder.type, 0, leaf);
  const std::vector<ObjectPart> pair{{.offset = 16, .type = JavaType::Reference, .value = second},
                                     {.offset = 20, .type = JavaType::Reference, .value = first}};
  const Locations locals{recorder.addObject(holder.type, 2, pair)};
  const ScopeId scope = recorder.addScope({.method = holder.methods.data()}, locals, {});
  recorder.addSite({.pc = 5, .scope = scope, .trap = 3}, {});
  recorder.addSite({.pc = 9, .trap = 4}, {});
  const EncodedDebugInfo encoded = recorder.finish();

  const DebugInfo info = encoded.view();
  const std::vector objects = info.objects(*info.siteAt(5));
  REQUIRE(objects.size() == 3);
  CHECK((first.value == 0 && second.value == 1 && info.values(*info.siteAt(5))[0].locals == locals));
  CHECK((objects[1].parts == leaf && objects[2].parts == pair));
  CHECK((objects[2].type == &holder.type && objects[2].length == 2 && info.siteAt(5)->trap == 3));
  CHECK((info.objects(*info.siteAt(9)).empty() && info.siteAt(9)->trap == 4));
}

TEST_CASE("dependencies are kept once each, and fail with the hierarchy") {
  FakeClass holder;
  const std::vector wanted{Dependency::notOverridden(holder.methods[1]),
                           Dependency::noSubclasses(holder.type), Dependency::soleImplementor(holder.type)};
  DebugInfoRecorder recorder(holder.methods[0]);
  for (const Dependency& dependency : wanted) recorder.addDependency(dependency);
  recorder.addDependency(wanted[0]);
  std::vector<Dependency> found;
  recorder.finish().view().forEachDependency(
      [&](const Dependency& dependency) { found.push_back(dependency); });
  CHECK(found == wanted);

  const auto holding = [&] { return std::ranges::count_if(found, &Dependency::holds); };
  CHECK(holding() == 3);
  holder.methods[1].isOverridden.set(true);
  CHECK(holding() == 2);
  holder.type.firstSubclass.set(&holder.type);
  CHECK(holding() == 1);
  holder.type.hasManyImplementors.set(true);
  CHECK(holding() == 0);
}

}  // namespace
}  // namespace demi
