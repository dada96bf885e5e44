// Arenas, and the two ways in which C++ holds references.
#include <doctest/doctest.h>

#include <algorithm>
#include <optional>
#include <set>

#include "core/base/arena.h"
#include "core/model/handle.h"
#include "core/model/root_table.h"

namespace demi {

TEST_CASE("an arena's blocks are zeroed, aligned and apart") {
  Arena arena;
  CHECK(arena.reservedBytes() == 0);
  std::vector<std::span<uint8_t>> blocks;
  size_t requested = 0;
  for (size_t i = 0; i < 300; ++i) {
    const std::span block = arena.makeArray<uint8_t>(i % 50 == 7 ? 70 * kKB : (i * 37) % 900);
    CHECK(reinterpret_cast<uintptr_t>(block.data()) % Arena::kAlignment == 0);
    CHECK(std::ranges::count(block, 0) == std::ssize(block));
    std::ranges::fill(block, static_cast<uint8_t>(i));
    blocks.push_back(block);
    requested += block.size();
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    CHECK(std::ranges::count(blocks[i], static_cast<uint8_t>(i)) == std::ssize(blocks[i]));
  }
  CHECK(arena.reservedBytes() >= requested);
  CHECK(arena.reservedBytes() < requested + (requested / 4));
}

TEST_CASE("a large block leaves the arena's current chunk in use") {
  Arena arena;
  const char* before = arena.copyText("12345678").data();
  arena.allocate(kMB);
  CHECK(static_cast<const void*>(arena.allocate(8)) == static_cast<const void*>(before + 8));
}

TEST_CASE("a root stays where it is, and follows its object") {
  RootTable table;
  std::vector<const Ref*> roots;
  for (uint32_t i = 1; i <= 500; ++i) roots.push_back(table.add(Ref{i}));
  table.remove(roots[9]);
  size_t visits = 0;
  table.visitAll([&](Ref& root) {
    root = Ref{std::to_underlying(root) + 1000};
    ++visits;
  });
  CHECK(visits == 499);
  CHECK(*roots.front() == Ref{1001});
  CHECK(*roots.back() == Ref{1500});
  CHECK(table.add(Ref{7}) == roots[9]);
}

TEST_CASE("a young visit skips roots that have grown old, but none that is young or new") {
  RootTable table;
  for (uint32_t i = 1; i <= 500; ++i) table.add(Ref{i});
  const auto visitKeeping = [&](Ref young) {
    std::set<Ref> seen;
    table.visitYoung([&](Ref& root) { return *seen.insert(root).first == young; });
    return seen;
  };
  CHECK(visitKeeping(Ref{3}).size() == 500);
  const std::set second = visitKeeping(Ref::Null);
  CHECK(second.contains(Ref{3}));
  CHECK(second.size() < 100);
  CHECK(visitKeeping(Ref::Null).empty());
  table.add(Ref{501});
  CHECK(visitKeeping(Ref::Null).contains(Ref{501}));
}

TEST_CASE("each live handle is a root, in whatever order handles die") {
  Thread thread{HeapAccess{}};
  const auto moveAll = [&] {
    size_t count = 0;
    Handle::visitAll(thread.stack, [&](Ref& ref) {
      ref = Ref{std::to_underlying(ref) + 100};
      ++count;
    });
    return count;
  };
  {
    std::optional<Handle> oldest(std::in_place, thread, Ref{1});
    const Handle null(thread, Ref::Null);
    std::vector<Handle> handles;
    for (uint32_t i = 2; i < 12; ++i) handles.emplace_back(thread, Ref{i});  // NOLINT: growing copies them
    Handle copy = handles[0];
    oldest.reset();
    handles.erase(handles.begin() + 4);
    CHECK(moveAll() == 10);
    CHECK(copy == handles[0]);
    CHECK(handles[4].ref() == Ref{107});
    copy = null;
    CHECK_FALSE(copy);
    CHECK(moveAll() == 9);
  }
  CHECK(moveAll() == 0);
}

}  // namespace demi
