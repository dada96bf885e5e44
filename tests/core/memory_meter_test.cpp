#include "core/base/memory_meter.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "core/base/arena.h"

namespace demi {
namespace {

TEST_CASE("a charge counts in its meter and in the whole, for as long as it lives") {
  MemoryMeter whole(1000);
  MemoryMeter part(&whole);
  {
    MemoryCharge outer(&whole);
    MemoryCharge inner(&part);
    outer.add(600);
    inner.add(500);
    inner.set(300);
    CHECK(part.used() == 300);
    CHECK(whole.used() == 900);
    CHECK(part.hasRoomFor(100));
    CHECK(!part.hasRoomFor(101));
    inner.add(kKB);
    CHECK(!part.isOverdrawn());
    inner.add(kMB);
    CHECK(part.isOverdrawn());
    inner.detach();
    inner.add(1);
    CHECK(whole.used() == 600);
  }
  CHECK(whole.used() == 0);
}

TEST_CASE("rolling an arena back frees what came later, and leaves its memory zeroed") {
  MemoryMeter meter(MemoryMeter::kUnlimited);
  Arena arena(&meter, {});
  const std::string_view early = arena.copyText("early");
  const size_t before = meter.used();
  const Arena::Mark mark = arena.mark();
  for (const size_t count : {1, 200}) {
    const std::span first = arena.makeArray<uint8_t>(100);
    std::ranges::fill(first, 1);
    for (size_t i = 1; i < count; ++i) std::ranges::fill(arena.makeArray<uint8_t>(i * 20), 1);
    arena.rollBack(mark);
    CHECK(meter.used() == before);
    const std::span again = arena.makeArray<uint8_t>(1000);
    CHECK(again.data() == first.data());
    CHECK(std::ranges::count(again, 0) == 1000);
    arena.rollBack(mark);
  }
  CHECK(early == "early");
}

TEST_CASE("an arena takes over another's blocks, and their charge") {
  MemoryMeter from(MemoryMeter::kUnlimited);
  MemoryMeter to(MemoryMeter::kUnlimited);
  {
    Arena keeper(&to, {});
    std::string_view text;
    {
      Arena giver(&from, {.smallest = 0, .largest = 0});
      text = giver.copyText("given");
      keeper.adopt(giver);
      CHECK(from.used() == 0);
    }
    CHECK(text == "given");
    CHECK(to.used() >= text.size());
    CHECK(to.used() < 64);
  }
  CHECK(to.used() == 0);
}

}  // namespace
}  // namespace demi
