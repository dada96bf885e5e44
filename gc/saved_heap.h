#pragma once

#include <cstddef>
#include <span>

#include "core/base/function_ref.h"

// A heap in a snapshot. It is saved right after a full collection, so all its objects are old, its cards are
// clean, and its references are the same at any address.
namespace demi {

struct Generations;
class SnapshotReader;
class SnapshotWriter;

// Makes whole pages of the heap a private copy of the snapshot from `offset` on.
using SavedPageMapper = FunctionRef<void(std::span<std::byte> pages, size_t offset)>;

void keepHeap(const Generations& heap, SnapshotWriter& out);
void saveHeap(const Generations& heap, SnapshotWriter& out);
// Into one that is empty. False if it is too small.
[[nodiscard]] bool restoreHeap(Generations& heap, SnapshotReader& in, SavedPageMapper map);

}  // namespace demi
