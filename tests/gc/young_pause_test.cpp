// What a young pause costs, and how its workers share it.

#include <doctest/doctest.h>
#include <sys/stat.h>

#include "gc/heap_memory.h"
#include "tests/gc/toy_code.h"

namespace demi {
namespace {

Flags flagsWithWorkers(int64_t workers, size_t maxBytes = 256 * kMB, size_t youngBytes = 64 * kMB) {
  Flags flags = ToyWorld::sized(maxBytes, youngBytes);
  flags.ParallelGCThreads = workers;
  return flags;
}

size_t threadsInProcess() {
  struct stat folder{};
  REQUIRE(stat("/proc/self/task", &folder) == 0);
  return folder.st_nlink - 2;
}

TEST_CASE("a young pause reads no more for a large old generation, a huge array or much code") {
  const auto readBeside = [](size_t scale) {
    Flags flags = flagsWithWorkers(1);
    flags.VerifyBeforeGC = flags.VerifyAfterGC = false;
    ToyWorld world(flags);
    ToyCode code(world);
    const Handle array = world.array(40'000 * scale);
    const Handle list = world.list(static_cast<int64_t>(1000 * scale));
    for (size_t count = 0; count < 10 * scale; ++count) {
      code.add(list);
      world.strongRoots.add(list.ref());
      world.weakRoots.add(list.ref());
    }
    world.fullCollection();
    world.youngPause();

    array.setElement(20'000, world.list(2));
    const Ref* constant = code.add(world.list(3));
    world.youngPause();
    CHECK(ToyWorld::isList(array.element(20'000), 2));
    CHECK(ToyWorld::isList(Handle(world.thread, *constant), 3));
    CHECK(world.sink.last("copied=") == 5 * kNodeSize);
    CHECK(world.sink.last("fields=") == 128);
    CHECK(world.sink.last("oops=") == 1);
    return world.sink.last("roots=");
  };
  CHECK(readBeside(100) == readBeside(1));
}

TEST_CASE("a huge array of references is read whole only by the pause that promotes it") {
  ToyWorld world(flagsWithWorkers(1));
  const Handle array = world.array(kMB);
  world.youngPause();
  CHECK(world.sink.last("fields=") == kMB);
  world.youngPause();
  CHECK(world.sink.last("fields=") == 0);
}

TEST_CASE("a large table that dies young takes its elements with it") {
  ToyWorld world(flagsWithWorkers(1));
  Handle table = world.array(kLargeObjectSize);
  world.youngPause();
  table.setElement(0, world.list(100));
  table = {};
  world.youngPause();
  CHECK(world.heap.usedBytes() == 0);
}

TEST_CASE("a small pause starts no thread") {
  const size_t before = threadsInProcess();
  ToyWorld world(flagsWithWorkers(4));
  const Handle small = world.array(1000);
  for (size_t index = 0; index < 1000; ++index) small.setElement(index, world.list(2));
  world.youngPause();
  CHECK(world.sink.last("workers=") == 1);
  CHECK(threadsInProcess() <= before);
}

TEST_CASE("workers share the copying, also of objects that many fields lead to") {
  ToyWorld world(flagsWithWorkers(4));
  constexpr size_t kLists = 50'000;
  const Handle large = world.array(8 * kLists);
  for (size_t index = 0; index < 8 * kLists; ++index) {
    large.setElement(index, index < kLists ? world.list(4) : large.element(index % kLists));
  }
  world.youngPause();
  CHECK(world.sink.last("workers=") > 1);
  CHECK(world.sink.last("copied=") == kLists * 4 * kNodeSize);
  for (size_t index = 0; index < kLists; ++index) {
    REQUIRE(ToyWorld::isList(large.element(index), 4));
    REQUIRE(large.element(index) == large.element(index + (7 * kLists)));
  }
}

TEST_CASE("workers share many cards, although there is little to copy") {
  ToyWorld world(flagsWithWorkers(8));
  constexpr size_t kCards = 4000;
  const Handle array = world.array(128 * kCards);
  world.fullCollection();
  for (size_t card = 0; card < kCards; card += 2) array.setElement(128 * card, world.list(1));
  world.youngPause();
  CHECK(world.sink.last("workers=") > 1);
  CHECK(world.sink.last("copied=") == kCards / 2 * kNodeSize);
  for (size_t card = 0; card < kCards; card += 2) REQUIRE(ToyWorld::isList(array.element(128 * card), 1));
}

TEST_CASE("workers share the roots of many threads") {
  ToyWorld world(flagsWithWorkers(8));
  const Handle common = world.list(3);
  for (int count = 0; count < 200; ++count) {
    Thread& other = world.otherThreads.emplace_back(world.heap.access());
    other.threadObject = world.list(2).ref();
    other.pendingException = common.ref();
  }
  world.youngPause();
  CHECK(world.sink.last("workers=") > 1);
  CHECK(world.sink.last("copied=") == (3 + (200 * 2)) * kNodeSize);
  for (const Thread& other : world.otherThreads) {
    REQUIRE(ToyWorld::isList(Handle(world.thread, other.threadObject), 2));
    REQUIRE(other.pendingException == common.ref());
  }
}

TEST_CASE("each of many references is settled once, by whichever worker") {
  for (const ReferenceStrength strength : {ReferenceStrength::Weak, ReferenceStrength::Final}) {
    ToyWorld world(flagsWithWorkers(8));
    constexpr size_t kCount = 20'000;
    const Class& type = world.reference(strength, {}).type();
    const Handle references = world.array(kCount);
    const Handle kept = world.array(kCount);
    for (size_t index = 0; index < kCount; ++index) {
      references.setElement(index, world.make(type, kNodeSize));
      const Handle referent = world.list(2);
      references.element(index).set(kToyLayout.referent, referent);
      if (index % 2 == 0) kept.setElement(index, referent);
    }
    world.youngPause();
    CHECK(world.takePending().size() == kCount / 2);
    for (size_t index = 0; index < kCount; ++index) {
      const bool isKept = index % 2 == 0 || strength == ReferenceStrength::Final;
      REQUIRE(ToyWorld::isList(references.element(index).get<Handle>(kToyLayout.referent), isKept ? 2 : 0));
    }
  }
}

TEST_CASE("running out of room in the middle of a young pause loses nothing, with any number of workers") {
  for (const int64_t workers : {1, 2, 8}) {
    CAPTURE(workers);
    ToyWorld world(flagsWithWorkers(workers, 8 * kMB, 4 * kMB));
    constexpr size_t kLists = 10'000;
    const Handle lists = world.array(2 * kLists);
    for (size_t index = 0; index < 2 * kLists; ++index) {
      lists.setElement(index, index < kLists ? world.list(10) : lists.element(index - kLists));
    }
    const Handle weak = world.reference(ReferenceStrength::Weak, lists.element(kLists / 2));
    // Mirrors take most of the room that eden was sized by.
    while (world.heap.usedBytes() < (6 * kMB) + (kMB / 2)) world.mirror(world.nodeClass);
    REQUIRE(world.heap.collectionCount() == 0);
    world.youngPause();
    CHECK(world.sink.last("copied=") < 10 * kLists * kNodeSize);
    CHECK((world.sink.last("workers=") > 1) == (workers > 1));
    CHECK(world.sink.count("GC(1) Pause Full") == 1);
    CHECK(weak.get<Handle>(kToyLayout.referent) == lists.element(kLists / 2));
    for (size_t index = 0; index < kLists; ++index) {
      REQUIRE(ToyWorld::isList(lists.element(index), 10));
      REQUIRE(lists.element(index) == lists.element(index + kLists));
    }
  }
}

}  // namespace
}  // namespace demi
