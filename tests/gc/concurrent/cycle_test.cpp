#include <doctest/doctest.h>
#include <unistd.h>

#include "gc/heap_memory.h"
#include "tests/gc/random_graph.h"
#include "tests/gc/toy_code.h"

namespace demi {
namespace {

Flags concurrentFlags(bool verifies = true) {
  Flags flags = ToyWorld::sized(64 * kMB, kMB);
  flags.UseConcurrentGC = true;
  flags.VerifyBeforeGC = flags.VerifyAfterGC = verifies;
  return flags;
}

// A cycle moves on only in the test's own pauses, so the test can act between its phases.
class CycleWorld : public ToyWorld {
 public:
  explicit CycleWorld(bool verifies = true) : ToyWorld(concurrentFlags(verifies)) {}
  explicit CycleWorld(Flags initial) : ToyWorld(std::move(initial)) {}

  // Each array is larger than eden, so it takes a pause, which promotes the one before, until a cycle is due.
  // Returns the first object that is newer than the snapshot.
  Handle beginCycle() {
    Handle newest;
    for (const size_t before = sink.count("Concurrent Start"); sink.count("Concurrent Start") == before;) {
      newest = array(kMB / 2);
    }
    return newest;
  }
  void runUntil(std::string_view line) {
    // The marking thread works only between pauses.
    for (const size_t before = sink.count(line); sink.count(line) == before; youngPause()) usleep(5000);
  }
};

TEST_CASE("what is moved from an unmarked place to a marked one during marking survives") {
  CycleWorld world;
  constexpr int64_t kLength = 100'000;
  const Handle list = world.list(kLength);
  Handle tail = list;
  while (tail.get<Handle>(kLeft)) tail = tail.get<Handle>(kLeft);
  tail.set(kRight, world.list(5));
  const Handle weak = world.reference(ReferenceStrength::Weak, world.list(7));
  const Handle keeper = world.node(0, weak.get<Handle>(kToyLayout.referent));
  // A weak root leads the test to the tail without leading the marker there.
  const Ref* shortcut = world.weakRoots.add(tail.ref());
  tail = {};
  world.fullCollection();
  keeper.set(kLeft, Handle());

  // Only a new object, which the marker never reads, holds these from now on.
  const Handle fresh = world.beginCycle();
  {
    const Handle last(world.thread, *shortcut);
    fresh.setElement(0, last.get<Handle>(kRight));
    last.set(kRight, Handle());
    fresh.setElement(1,
                     Handle(world.thread, world.thread.heap.keepAlive(weak.get<Ref>(kToyLayout.referent))));
  }
  world.runUntil("Pause Remark");
  CHECK(ToyWorld::isList(fresh.element(0), 5));
  CHECK(ToyWorld::isList(fresh.element(1), 7));
  CHECK(weak.get<Handle>(kToyLayout.referent) == fresh.element(1));
  CHECK(world.sink.count("Pause Full") == 1);
}

TEST_CASE("a cycle clears references, unloads groups and frees regions, without a full collection") {
  for (const bool verifies : {true, false}) {
    CycleWorld world(verifies);
    ClassGroup group;
    world.groups.push_back(&group);
    Class& type = world.define(ClassKind::Instance, group);
    world.mirror(type);
    const Handle mirror = world.mirror(world.nodeClass);
    // Every tenth node will live on, between instances of the class that is unloaded.
    const Handle kept = world.array(10'000);
    Handle doomed = world.array(100'000);
    for (size_t index = 0; index < 100'000; ++index) {
      doomed.setElement(index, index % 10 == 0 ? world.node(7) : world.make(type, kNodeSize));
    }
    const Handle weak = world.reference(ReferenceStrength::Weak, doomed);
    const Ref* weakRoot = world.weakRoots.add(doomed.ref());
    world.fullCollection();
    for (size_t index = 0; index < 10'000; ++index) kept.setElement(index, doomed.element(10 * index));
    doomed = {};
    const Ref mirrorBefore = mirror.ref();

    world.beginCycle();
    world.runUntil("Pause Remark");
    CHECK(world.groups.size() == 1);
    world.heap.releaseClassId(type.id);
    CHECK(*weakRoot == Ref::Null);
    CHECK(world.takePending() == std::vector<Ref>{weak.ref()});

    // These dirty the cards of the dead instances.
    for (size_t index = 0; index < 10'000; ++index) kept.element(index).set(kLeft, world.list(1));
    if (world.sink.count("Mixed") == 0) world.runUntil("Mixed");
    // Half a megabyte of nodes, and the array that began the cycle.
    CHECK(world.heap.usedBytes() < 3 * kMB);
    CHECK(mirror.ref() != mirrorBefore);
    CHECK(world.nodeClass.mirror == mirror.ref());
    for (size_t index = 0; index < 10'000; ++index) {
      REQUIRE(kept.element(index).get<int64_t>(kValue) == 7);
      REQUIRE(ToyWorld::isList(kept.element(index).get<Handle>(kLeft), 1));
    }
    CHECK(world.sink.count("Pause Full") == 1);
  }
}

TEST_CASE("a cycle unloads dead nmethods, and reads just those that refer to the regions that it empties") {
  CycleWorld world(false);
  ToyCode code(world);
  const Handle dense = world.list(30'000);
  world.fullCollection();
  for (int count = 0; count < 500; ++count) code.add(dense);
  Handle doomed = world.list(30'000);
  const Handle sparse = world.list(1);
  doomed.set(kRight, world.list(30'000));
  world.fullCollection();
  const Ref* constant = code.add(sparse);
  code.add(doomed);
  doomed = {};
  // The code cache no longer lists any of them as a holder of young objects.
  world.youngPause();
  const Ref before = sparse.ref();

  world.beginCycle();
  world.runUntil("Mixed");
  CHECK(code.size() == 501);
  CHECK(sparse.ref() != before);
  CHECK(*constant == sparse.ref());
  CHECK(world.sink.last("oops=") <= 4);
}

TEST_CASE("pauses keep a cycle ahead of promotion, although they leave the marking thread no time") {
  Flags flags = concurrentFlags(false);
  flags.MaxHeapSize = 32 * kMB;
  flags.MaxTenuringThreshold = 0;
  ToyWorld world(flags);
  // Marking the list takes as long as hundreds of pauses that promote these arrays.
  const Handle list = world.list(400'000);
  const Handle table = world.array(100);
  for (size_t step = 0; step < 5000; ++step) table.setElement(step * step % 97, world.bytes(30 * kKB));
  CHECK(world.sink.count("Pause Remark") >= 3);
  CHECK(world.sink.count("Pause Full") == 0);
  CHECK(ToyWorld::isList(list, 400'000));
}

TEST_CASE("a cycle returns the memory of what has died") {
  Flags flags = concurrentFlags(false);
  flags.MaxHeapSize = 128 * kMB;
  CycleWorld world(flags);
  Handle table = world.array(1000);
  for (size_t index = 0; index < 1000; ++index) table.setElement(index, world.bytes(60 * kKB));
  world.fullCollection();
  CHECK(world.residentBytes() > 50 * kMB);
  table = {};
  world.beginCycle();
  world.runUntil("Pause Remark");
  CHECK(world.residentBytes() < 25 * kMB);
}

TEST_CASE("a full collection abandons a cycle in any phase, and the heap may be destroyed in one") {
  CycleWorld world;
  const Handle list = world.list(100'000);
  world.beginCycle();
  world.fullCollection();
  world.beginCycle();
  world.runUntil("Pause Remark");
  world.fullCollection();
  CHECK(world.heap.usedBytes() == 100'000 * kNodeSize);
  world.beginCycle();
  CHECK(ToyWorld::isList(list, 100'000));
}

TEST_CASE("a random graph stays equal to its model through many cycles") {
  for (const int64_t workers : {1, 8}) {
    Flags flags = concurrentFlags(workers == 8);
    flags.ParallelGCThreads = workers;
    flags.CollectEvery = 500;
    ToyWorld world(flags);
    RandomGraph graph(world);
    for (; world.sink.count("Mixed") < 10; usleep(1000)) graph.mutate(500);
    CHECK(graph.matchesModel());
  }
}

}  // namespace
}  // namespace demi
