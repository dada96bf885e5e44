#include "codecache/code_cache.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdio>
#include <random>
#include <stdexcept>

#include "codecache/compiled_code.h"
#include "codecache/debug_info_recorder.h"
#include "codecache/heap_sizes.h"
#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/base/os_memory.h"
#include "tests/codecache/fake_classes.h"

namespace demi {
namespace {

using enum CompLevel;

Flags flagsWithCacheOf(size_t size) {
  Flags flags;
  flags.ReservedCodeCacheSize = size;
  return flags;
}

// A cache, and a stand-in for those who run its code.
struct CacheFixture : CodeUsers {
  explicit CacheFixture(size_t size = 2 * kMB) : flags(flagsWithCacheOf(size)) { cache.setUsers(*this); }
  virtual ~CacheFixture() = default;

  CompiledCode codeOf(size_t size, std::vector<const Ref*> oops = {},
                      const std::vector<Dependency>& dependencies = {}) {
    DebugInfoRecorder recorder(holder.methods[0]);
    const std::vector<Location> locals{{}, {}, {}, {}, {}, Location::onStack(1)};
    for (uint32_t pc = 4; pc <= 8; ++pc)
      recorder.addSite({.pc = pc, .scope = recorder.addScope({.method = holder.methods.data()}, locals, {})},
                       {});
    for (const Dependency& dependency : dependencies) recorder.addDependency(dependency);
    return {.machineCode = {.bytes = std::vector<uint8_t>(size, 0xcc),
                            .stubSize = static_cast<uint32_t>(size / 4)},
            .frameSize = 32,
            .oops = std::move(oops),
            .debugInfo = recorder.finish()};
  }
  NMethod* add(CompLevel level, const CompiledCode& code) {
    return cache.add({.method = holder.methods.data(), .number = ++compilations, .level = level}, code);
  }
  NMethod* add(CompLevel level, size_t size) { return add(level, codeOf(size)); }
  void retire(NMethod* code) { cache.retire(*code, NMethod::State::NotEntrant); }
  bool prints(std::string_view text) const { return (cache.summary() + cache.details()).contains(text); }

  void forEachActive(FunctionRef<void(NMethod&)> visit) override {
    for (NMethod* code : active) visit(*code);
  }
  void unlinkUnloaded(NMethod& code) override { unloaded.push_back(code.id().number); }
  void redirect(FunctionRef<CodeMove(NMethod&)> moveOf) override {
    for (NMethod*& code : active) code = moveOf(*code).to;
  }

  Flags flags;
  LogSink sink;
  Log log{sink};
  CodeCache cache{flags, log};
  FakeClass holder;
  uint32_t compilations = 0;
  std::vector<NMethod*> active;
  std::vector<uint32_t> unloaded;
};

// As /proc/self/maps has them.
std::string permissionsAt(const void* address) {
  std::string found;
  FILE* maps = std::fopen("/proc/self/maps", "r");
  std::array<char, 1024> line{};
  while (std::fgets(line.data(), line.size(), maps) != nullptr) {
    char* rest = nullptr;
    const uintptr_t start = std::strtoull(line.data(), &rest, 16);
    const uintptr_t end = std::strtoull(rest + 1, &rest, 16);
    if (reinterpret_cast<uintptr_t>(address) - start < end - start) found.assign(rest + 1, 3);
  }
  std::fclose(maps);
  return found;
}

const uint8_t* displacementTargetAt(const uint8_t* field) {
  return field + 4 + loadUnaligned<int32_t>(field);
}

TEST_CASE("a heap takes the best fit, and merges free neighbours") {
  CodeHeap heap("test", {.start = 1000, .size = 1000});
  for (const size_t expected : {1000, 1100, 1200, 1300, 1400, 1500}) CHECK(heap.allocate(100) == expected);
  heap.release({.start = 1000, .size = 100});
  CHECK(heap.release({.start = 1100, .size = 100}).size == 200);
  heap.release({.start = 1400, .size = 100});
  CHECK(heap.allocate(90) == 1400);
  CHECK(!heap.allocate(401));
  heap.release({.start = 1300, .size = 100});
  CHECK(heap.release({.start = 1200, .size = 100}).size == 400);
  heap.release({.start = 1500, .size = 100});
  CHECK(heap.top() == 1490);
  heap.release({.start = 1400, .size = 90});
  CHECK(heap.freeBlocks().size() == 1);
  CHECK((heap.usedBytes() == 0 && heap.maxUsedBytes() == 600 && heap.largestFreeBlock() == 1000));
}

TEST_CASE("the heaps' sizes follow the flags, or are refused") {
  const auto sizesFor = [](size_t reserved, size_t stubs, size_t nonProfiled, size_t profiled) {
    Flags flags = flagsWithCacheOf(reserved * kMB);
    flags.NonNMethodCodeHeapSize = stubs * kMB;
    flags.NonProfiledCodeHeapSize = nonProfiled * kMB;
    flags.ProfiledCodeHeapSize = profiled * kMB;
    std::vector<size_t> sizes;
    for (const CodeHeap& heap : makeCodeHeaps(flags)) sizes.push_back(heap.range().size / kMB);
    return sizes;
  };
  using Sizes = std::vector<size_t>;
  CHECK(sizesFor(101, 0, 0, 0) == Sizes{1, 50, 50});
  CHECK(sizesFor(101, 0, 0, 20) == Sizes{1, 80, 20});
  CHECK(sizesFor(100, 0, 30, 20) == Sizes{50, 30, 20});
  CHECK(sizesFor(240, 1, 2, 3) == Sizes{1, 2, 3});
  CHECK_THROWS_AS(sizesFor(10, 1, 2, 3), std::invalid_argument);
  CHECK_THROWS_AS(sizesFor(10, 0, 11, 0), std::invalid_argument);
  CHECK_THROWS_AS(sizesFor(240, 1000, 1000, 1000), std::invalid_argument);
}

TEST_CASE_FIXTURE(CacheFixture,
                  "code is found by any pc in it, and no view is both writable and executable") {
  CHECK(cache.residentBytes() == 0);
  const StubBlob& stub = cache.addStub(BlobKind::Runtime, "stub", {.bytes = {1, 2, 3}});
  const std::vector codes{add(Simple, 16), add(Simple, 70000), add(FullProfile, 100), add(Simple, 33)};
  for (NMethod* code : codes) {
    CHECK(reinterpret_cast<uintptr_t>(code->entry()) % CodeBlob::kAlignment == 0);
    CHECK(cache.findNMethod(code->entry()) == code);
    CHECK(cache.findNMethod(code->entry() + code->section(Section::Code).size()) == code);
  }
  CHECK((cache.findBlob(stub.entry()) == &stub && stub.entry()[2] == 3));
  CHECK(cache.findNMethod(stub.entry()) == nullptr);
  CHECK(cache.findBlob(codes.back()->entry() + 5000) == nullptr);
  CHECK(cache.findBlob(&stub) == nullptr);
  CHECK(permissionsAt(&stub) == "rw-");
  CHECK(permissionsAt(stub.entry()) == "r-x");
}

TEST_CASE("a full heap borrows, and a full cache says so") {
  CacheFixture fixture(1 * kMB);
  size_t added = 0;
  while (fixture.add(FullProfile, 4000) != nullptr) ++added;
  CHECK(added * 4000 > 900 * kKB);
  CHECK(fixture.prints("full_count=1\nCompilation: enabled"));
  fixture.cache.verify();
}

TEST_CASE_FIXTURE(CacheFixture, "retired code is freed once it is on no stack, and its pages go back") {
  NMethod* running = add(Simple, 100);
  NMethod* idle = add(Simple, 500000);
  const uint8_t* idlePc = idle->entry();
  active = {running, running};
  retire(running);
  retire(idle);
  CHECK(cache.residentBytes() > 500000);
  cache.reclaim();
  CHECK(cache.nmethods() == std::vector{running});
  CHECK(cache.findBlob(idlePc) == nullptr);
  CHECK(cache.residentBytes() == pageSize());
  active.clear();
  cache.reclaim();
  CHECK((cache.usage().used == 0 && cache.usage().retired == 0 && cache.residentBytes() == 0));
}

TEST_CASE_FIXTURE(CacheFixture, "a young pause sees only the nmethods that may hold young objects") {
  const Ref old{1};
  const Ref young{100};
  add(Simple, codeOf(16, {&old}));
  NMethod* holdsYoung = add(Simple, codeOf(16, {&old, &young}));
  const auto pause = [&] {
    int visits = 0;
    cache.visitYoungOops([&](Ref& oop) {
      ++visits;
      if (oop != old) oop = Ref{std::to_underlying(oop) / 10};
      return oop != old;
    });
    return visits;
  };
  CHECK(pause() == 3);
  CHECK(holdsYoung->oops()[1] == Ref{10});
  CHECK(pause() == 2);
  CHECK(pause() == 0);
}

TEST_CASE_FIXTURE(CacheFixture,
                  "a full collection unloads the code of dead objects and classes, unless it runs") {
  const Ref live{1};
  const Ref dead{2};
  const Ref running{3};
  FakeClass plugin(false);
  plugin.type.mirror = Ref{4};
  add(Simple, codeOf(16, {&live}));
  add(Simple, codeOf(16, {&live, &dead}));
  active = {add(Simple, codeOf(16, {&running}))};
  add(Simple, codeOf(16, {}, {Dependency::noSubclasses(plugin.type)}));

  std::vector marked{live};
  cache.visitActiveOops([&](Ref& oop) { marked.push_back(oop); });
  cache.unloadDead([&](Ref oop) { return std::ranges::count(marked, oop) > 0; });
  CHECK(unloaded == std::vector<uint32_t>{2, 4});
  std::vector<Ref> remaining;
  cache.visitAllOops([&](Ref& oop) { remaining.push_back(oop); });
  CHECK(remaining == std::vector{live, running});
  cache.verify();
}

TEST_CASE_FIXTURE(CacheFixture, "a new class finds the code whose assumptions it breaks") {
  FakeClass subclass;
  subclass.type.super = &holder.type;
  NMethod* broken = add(Simple, codeOf(16, {}, {Dependency::notOverridden(holder.methods[1])}));
  add(Simple, codeOf(16, {}, {Dependency::notOverridden(holder.methods[2])}));
  CHECK(cache.dependentsBrokenBy(subclass.type).empty());
  holder.methods[1].isOverridden.set(true);
  // Its frames may still be running.
  retire(broken);
  CHECK(cache.dependentsBrokenBy(subclass.type) == std::vector{broken});
  cache.retire(*broken, NMethod::State::Invalidated);
  CHECK(cache.dependentsBrokenBy(subclass.type).empty());
}

TEST_CASE_FIXTURE(CacheFixture, "compaction closes the gaps, relocates, and puts level 4 first") {
  const uint8_t* stub = cache.addStub(BlobKind::Runtime, "stub", {.bytes = {1, 2, 3}}).entry();
  const Ref constant{77};
  CompiledCode code = codeOf(100, {&constant}, {Dependency::notOverridden(holder.methods[1])});
  code.machineCode.relocations = {
      {.offset = 20, .target = Relocation::Target::Stub, .value = reinterpret_cast<uintptr_t>(stub)},
      {.offset = 3, .target = Relocation::Target::Oop, .value = 0}};
  for (int i = 0; i < 100; ++i) {
    NMethod* filler = add(Simple, 5000);
    if (i % 2 == 0) retire(filler);
  }
  active = {add(FullOptimization, code)};
  cache.reclaim();
  const size_t residentBefore = cache.residentBytes();
  cache.compact();
  cache.verify();

  const std::vector all = cache.nmethods();
  CHECK((all.size() == 51 && all.front() == active[0]));
  CHECK(cache.residentBytes() < residentBefore * 3 / 4);
  CHECK(displacementTargetAt(active[0]->entry() + 20) == stub);
  CHECK(loadUnaligned<Ref>(displacementTargetAt(active[0]->entry() + 3)) == constant);
  FakeClass subclass;
  subclass.type.super = &holder.type;
  holder.methods[1].isOverridden.set(true);
  CHECK(cache.dependentsBrokenBy(subclass.type) == active);
}

TEST_CASE("compaction brings together the level-4 code that had to borrow") {
  CacheFixture fixture(1 * kMB);
  // Profiled code takes all three heaps, and level 4 gets a few of its places in each.
  std::vector<NMethod*> profiled;
  while (NMethod* code = fixture.add(FullProfile, 4000)) profiled.push_back(code);
  for (size_t i = 0; i < profiled.size(); i += 8) fixture.retire(profiled[i]);
  fixture.cache.reclaim();
  size_t optimized = 0;
  while (fixture.add(FullOptimization, 3000) != nullptr) ++optimized;
  fixture.cache.compact();
  fixture.cache.verify();

  std::vector all = fixture.cache.nmethods();
  std::erase_if(all, [](const NMethod* code) { return code->level() != FullOptimization; });
  REQUIRE((optimized > 20 && all.size() == optimized));
  const size_t block = alignUp(all.front()->size(), CodeBlob::kAlignment);
  CHECK(all.back()->entry() == all.front()->entry() + ((optimized - 1) * block));
}

TEST_CASE("the heaps stay consistent under seeded churn") {
  CacheFixture fixture(256 * kKB);
  std::mt19937 random(3);  // NOLINT(cert-msc51-cpp): a failure must be repeatable
  int refusals = 0;
  for (int step = 0; step < 1500; ++step) {
    if (fixture.add(static_cast<CompLevel>(random() % 5), 16 + (random() % 6000)) != nullptr) continue;
    ++refusals;
    for (NMethod* code : fixture.cache.nmethods()) {
      if (random() % 4 == 0) fixture.retire(code);
    }
    fixture.cache.reclaim();
    if (random() % 2 == 0) fixture.cache.compact();
    fixture.cache.verify();
  }
  CHECK(refusals > 20);
}

TEST_CASE_FIXTURE(CacheFixture, "the report's figures add up") {
  cache.addStub(BlobKind::Adapter, "adapter", {.bytes = std::vector<uint8_t>(2048)});
  NMethod* code = add(FullProfile, 40 * kKB);
  retire(add(FullOptimization, 8 * kKB));
  size_t sections = 0;
  for (size_t i = 0; i < kSectionCount; ++i) sections += code->section(static_cast<Section>(i)).size();
  CHECK(sections == code->size());

  CHECK(cache.summary().starts_with("CodeHeap 'non-profiled nmethods': size="));
  CHECK(prints("Kb used=40Kb max_used=40Kb free="));
  CHECK(
      prints("CodeCache: size=2048Kb, used=50Kb, max_used=50Kb, free=1997Kb\n total_blobs=3, nmethods=2, "
             "adapters=1, full_count=0\n"));
  CHECK(
      prints("CompLevel_full_profile:\n #1 live = 40K (hdr 0K 0%, loc 0K 0%, code 30K 74%, stub 10K 24%, "
             "[oops 0K 0%, metadata 0K 0%, data 0K 0%, pcs 0K 0%])\n #0 dead = 0K\n"
             "CompLevel_full_optimization:\n #0 live = 0K\n #1 dead = 8K (hdr"));
  CHECK(prints("Non-nmethod blobs:\n #0 runtime = 0K\n"));
  CHECK(prints(" #1 adapter = 2K (hdr"));
  CHECK(prints("Debug info: plain=22 stored=20 saved=9%\n"));
}

}  // namespace
}  // namespace demi
