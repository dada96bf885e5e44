#include <doctest/doctest.h>

#include "gc/heap_memory.h"
#include "gc/pause_record.h"
#include "tests/gc/random_graph.h"
#include "tests/gc/toy_world.h"

namespace demi {
namespace {

using enum ReferenceStrength;

// Runs `test` with a young pause, and again with a full collection.
template <class Test>
void withEachCollection(const Test& test) {
  for (const bool isFull : {false, true}) {
    CAPTURE(isFull);
    ToyWorld world;
    test(world, [&] { isFull ? world.fullCollection() : world.youngPause(); });
  }
}

Handle referentOf(const Handle& reference) { return reference.get<Handle>(kToyLayout.referent); }

TEST_CASE("an empty heap is collected and has an empty census") {
  withEachCollection([](ToyWorld& world, const auto& collect) {
    collect();
    CHECK(world.sink.count("Verified the census of 0 bytes") == 1);
    CHECK(world.heap.usedBytes() == 0);
    CHECK(world.heap.collectionCount() == 1);
  });
}

TEST_CASE("objects move with their contents, hash and lock, and garbage is freed") {
  withEachCollection([](ToyWorld& world, const auto& collect) {
    world.list(5000);
    const Handle list = world.list(1000);
    list.object()->hashWord = 12345;
    list.object()->classWord |= Object::kLocked;
    const Ref before = list.ref();
    collect();
    CHECK(list.ref() != before);
    CHECK(ToyWorld::isList(list, 1000));
    CHECK(list.object()->hashWord == 12345);
    CHECK((list.object()->classWord & Object::kLockMask) == Object::kLocked);
    CHECK(world.heap.usedBytes() == 1000 * kNodeSize);
  });
}

TEST_CASE("memory is zero when it is reused") {
  ToyWorld world(ToyWorld::sized(8 * kMB, kMB));
  for (size_t round = 0; round < 200; ++round) {
    const Handle array = world.bytes(size_t{100} << (round % 14));
    const NoSafepointScope noSafepoint;
    const std::span bytes = array.elements<uint8_t>().raw(noSafepoint);
    REQUIRE(std::memcmp(bytes.data(), std::vector<uint8_t>(bytes.size()).data(), bytes.size()) == 0);
    std::memset(bytes.data(), 0xff, bytes.size());
  }
  CHECK(world.heap.collectionCount() > 10);
}

TEST_CASE("an object ages until the threshold, and is then promoted") {
  Flags flags = ToyWorld::sized(64 * kMB);
  flags.MinTenuringThreshold = 3;
  ToyWorld world(flags);
  const Handle node = world.node(7);
  for (uint32_t age = 1; age <= 3; ++age) {
    world.youngPause();
    CHECK(world.heap.isYoung(node.ref()));
    CHECK(node.object()->age() == age);
  }
  world.heap.keepPauseHistory();
  world.youngPause();
  REQUIRE(world.heap.pauseHistory().size() == 1);
  CHECK(world.heap.pauseHistory()[0].census[3] == kNodeSize);
  CHECK_FALSE(world.heap.isYoung(node.ref()));
  CHECK(world.sink.count("GC(3) copied=24 promoted=24 waste=0 used=24 workers=1 predicted=") == 1);
}

TEST_CASE("cards keep what only old objects refer to, for as long as it is young") {
  Flags flags = ToyWorld::sized(64 * kMB);
  flags.MinTenuringThreshold = 2;
  ToyWorld world(flags);
  const Handle holder = world.node(0);
  const Handle small = world.array(1000);
  const Handle large = world.array(300'000);
  const Handle mirror = world.mirror(world.nodeClass);
  world.fullCollection();
  holder.set(kRight, world.list(1));
  small.setElement(999, world.list(2));
  large.setElement(299'999, world.list(3));
  mirror.set(kValue, world.list(4));
  for (int pause = 0; pause < 4; ++pause) {
    world.youngPause();
    CHECK(world.sink.last("copied=") == (pause < 3 ? 10 * kNodeSize : 0));
    CHECK(ToyWorld::isList(holder.get<Handle>(kRight), 1));
    CHECK(ToyWorld::isList(small.element(999), 2));
    CHECK(ToyWorld::isList(large.element(299'999), 3));
    CHECK(ToyWorld::isList(mirror.get<Handle>(kValue), 4));
  }
}

TEST_CASE("large objects never move, and a young pause frees the dead ones") {
  ToyWorld world;
  const Handle bytes = world.bytes(kMB);
  const Handle array = world.array(kMB);
  array.setElement(70'000, world.list(5));
  world.bytes(kMB);
  const std::pair<Ref, Ref> places{bytes.ref(), array.ref()};
  world.youngPause();
  CHECK(world.heap.usedBytes() < (5 * kMB) + kKB);
  CHECK(world.heap.isYoung(bytes.ref()));
  CHECK_FALSE(world.heap.isYoung(array.ref()));
  world.youngPause();
  world.fullCollection();
  CHECK(std::pair<Ref, Ref>{bytes.ref(), array.ref()} == places);
  CHECK(ToyWorld::isList(array.element(70'000), 5));
}

TEST_CASE("the census adds up all rounds of a collection") {
  withEachCollection([](ToyWorld& world, const auto& collect) {
    // The roots lead to the first list. The second is found for a finalizer, and the third for one that only
    // that round finds.
    const Handle strong = world.list(100);
    Handle outer = world.reference(Final, world.list(20));
    referentOf(outer).set(kRight, world.reference(Final, world.list(3)));
    collect();
    CHECK(world.sink.last(" curr ") == (100 + 20 + 3 + 2) * kNodeSize);
    CHECK(world.takePending().size() == 2);
  });
}

TEST_CASE("references are cleared in the order of their strength") {
  withEachCollection([](ToyWorld& world, const auto& collect) {
    const Handle live = world.node(1);
    const Handle toLive = world.reference(Weak, live);
    const Handle soft = world.reference(Soft, world.list(2));
    const Handle weak = world.reference(Weak, world.list(3));
    const Handle finalizer = world.reference(Final, referentOf(weak));
    const Handle phantom = world.reference(Phantom, referentOf(weak));
    world.reference(Weak, world.node(4));
    const Ref* weakRoot = world.weakRoots.add(referentOf(weak).ref());

    collect();
    CHECK(referentOf(toLive) == live);
    CHECK(ToyWorld::isList(referentOf(soft), 2));
    CHECK_FALSE(referentOf(weak));
    CHECK(ToyWorld::isList(referentOf(finalizer), 3));
    CHECK(referentOf(phantom) == referentOf(finalizer));
    CHECK(*weakRoot == referentOf(finalizer).ref());
    CHECK(world.wakeUps == 1);

    // The list is a root, and a reference joins it only once.
    collect();
    CHECK(world.takePending() == std::vector<Ref>{finalizer.ref(), weak.ref()});
    CHECK_FALSE(world.heap.hasPendingReferences());

    finalizer.set(kToyLayout.referent, Handle());
    world.fullCollection();
    CHECK(world.takePending() == std::vector<Ref>{phantom.ref()});
    CHECK_FALSE(referentOf(phantom));
    CHECK(*weakRoot == Ref::Null);
  });
}

TEST_CASE("soft references are cleared before an allocation fails") {
  ToyWorld world(ToyWorld::sized(8 * kMB));
  const Handle soft = world.reference(Soft, world.bytes(5 * kMB));
  CHECK(world.bytes(5 * kMB));
  CHECK_FALSE(referentOf(soft));
  CHECK_FALSE(world.bytes(9 * kMB));
}

TEST_CASE("a group of classes lives while its loader, a mirror, an instance or a frame does") {
  ToyWorld world;
  ClassGroup group;
  world.groups.push_back(&group);
  Class& type = world.define(ClassKind::Instance, group);
  world.mirror(world.arrayClass);
  world.arrayClass.mirror = Ref::Null;
  world.mirror(type).set(kValue, world.list(3));
  Handle keeper = world.make(world.define(ClassKind::ClassLoader, world.boot), kNodeSize);
  Loader loader{.group = &group, .object = group.roots.add(keeper.ref())};
  keeper.set(Object::kVmPointerOffset, &loader);

  SUBCASE("object") {}
  SUBCASE("mirror") { keeper = Handle(world.thread, type.mirror); }
  SUBCASE("instance") { keeper = world.make(type, kNodeSize); }
  SUBCASE("frame") {
    keeper = {};
    world.activeGroup = &group;
  }
  world.youngPause();
  world.fullCollection();
  REQUIRE(world.groups.size() == 2);
  CHECK(ToyWorld::isList(Handle(world.thread, type.mirror).get<Handle>(kValue), 3));
  CHECK(world.thread.heap.decode(*loader.object)->vmPointer<Loader>() == &loader);

  keeper = {};
  world.activeGroup = nullptr;
  world.fullCollection();
  CHECK(world.groups.size() == 1);
  CHECK(world.heap.usedBytes() == 0);
  world.heap.releaseClassId(type.id);
  CHECK(world.heap.allocateClassId() == type.id);
}

TEST_CASE("a heap fills to the brim in few collections, and recovers") {
  ToyWorld world(ToyWorld::sized(4 * kMB));
  Handle head;
  int64_t length = 0;
  while (const Handle next = world.node(length, head)) {
    head = next;
    ++length;
  }
  CHECK(ToyWorld::isList(head, length));
  CHECK(length * kNodeSize > ((4 * kMB) - kRegionSize) * 99 / 100);
  // There is still room to handle the failure.
  CHECK(world.bytes(100 * kKB));
  CHECK(world.heap.collectionCount() < 25);
  CHECK(world.heap.committedBytes() <= 4 * kMB);
  head = {};
  CHECK(world.bytes(3 * kMB));
}

TEST_CASE("the heap grows and shrinks with the live data, and returns memory to the system") {
  ToyWorld world(ToyWorld::sized(kGB));
  CHECK(world.heap.committedBytes() == 4 * kMB);
  {
    const Handle table = world.array(1000);
    for (size_t index = 0; index < 1000; ++index) table.setElement(index, world.bytes(60 * kKB));
    CHECK(world.heap.committedBytes() > 58 * kMB);
    CHECK(world.residentBytes() > 50 * kMB);
  }
  world.fullCollection();
  CHECK(world.heap.committedBytes() == 4 * kMB);
  CHECK(world.residentBytes() <= 6 * kMB);
}

TEST_CASE("metadata that keeps growing is collected each time it doubles, although nothing is allocated") {
  Flags flags = ToyWorld::sized(64 * kMB);
  flags.DisableExplicitGC = true;
  ToyWorld world(flags);
  for (; world.metadataBytes < 20 * kMB; world.metadataBytes += 4 * kKB)
    world.heap.collectIfMetadataGrew(world.thread);
  CHECK(world.sink.count("Pause Full (Metadata GC Threshold)") == 3);
}

TEST_CASE("CollectEvery collects at every Nth allocation") {
  Flags flags = ToyWorld::sized(64 * kMB);
  flags.CollectEvery = 10;
  ToyWorld world(flags);
  CHECK(ToyWorld::isList(world.list(165), 165));
  CHECK(world.sink.count("Pause Young (CollectEvery)") == 14);
  CHECK(world.sink.count("Pause Full (CollectEvery)") == 2);
}

TEST_CASE("a random graph stays equal to its model, with any number of workers") {
  for (const int64_t workers : {1, 2, 8}) {
    CAPTURE(workers);
    Flags flags = ToyWorld::sized(12 * kMB, kMB);
    flags.ParallelGCThreads = workers;
    flags.CollectEvery = 2000;
    ToyWorld world(flags);
    RandomGraph graph(world);
    graph.mutate(15'000);
    CHECK(graph.matchesModel());
    CHECK(world.sink.count(fmt::format("workers={} ", workers)) > 20);
  }
}

}  // namespace
}  // namespace demi
