#include "core/base/snapshot_writer.h"

#include <algorithm>
#include <tuple>

#include "core/base/check.h"
#include "core/base/snapshot_reader.h"

namespace demi {
namespace {

// Nothing that is kept needs more than a chunk of roots does.
constexpr size_t kKeptAlignment = 128;
constexpr size_t kBitsPerWord = 64;

}  // namespace

void SnapshotWriter::keep(Kind kind, const void* start, size_t size) {
  if (size != 0) pieces_.push_back({.start = reinterpret_cast<uintptr_t>(start), .size = size, .kind = kind});
}

void SnapshotWriter::refer(const void* start, size_t size, uintptr_t saved) {
  pieces_.push_back({.start = reinterpret_cast<uintptr_t>(start), .size = size, .saved = saved});
}

void SnapshotWriter::layOut() {
  std::ranges::sort(pieces_, {}, [](const Piece& piece) { return std::tuple(piece.kind, piece.start); });
  const Piece* previous = nullptr;
  for (Piece& piece : pieces_) {
    if (!piece.kind) continue;
    const size_t gap = previous != nullptr ? piece.start - (previous->start + previous->size) : 0;
    if (previous == nullptr || previous->kind == Kind::Heap) size_ = alignUp(size_, kPageSize);
    if (piece.kind == Kind::Metadata && previous != nullptr && previous->kind == Kind::Metadata &&
        gap < kNearDistance) {
      size_ += gap;
    } else {
      size_ += (piece.start - size_) % kKeptAlignment;
    }
    piece.saved = address_ + size_;
    size_ += piece.size;
    if (piece.kind == Kind::Heap) heapEnd_ = alignUp(size_, kPageSize);
    previous = &piece;
  }
  size_ = std::max(alignUp(size_, kKeptAlignment), heapEnd_);

  std::byte* copies = copies_.emplace(size_).begin();
  for (const Piece& piece : pieces_) {
    if (piece.kind && piece.kind != Kind::Room)
      std::memcpy(copies + (piece.saved - address_), std::bit_cast<const void*>(piece.start), piece.size);
  }
  std::ranges::sort(pieces_, {}, &Piece::start);
}

const SnapshotWriter::Piece* SnapshotWriter::pieceAt(uintptr_t address) const {
  const auto next = std::ranges::upper_bound(pieces_, address, {}, &Piece::start);
  return next != pieces_.begin() && address - next[-1].start < next[-1].size ? &next[-1] : nullptr;
}

std::optional<uintptr_t> SnapshotWriter::savedAddressOf(const void* pointer) const {
  if (pointer == nullptr) return 0;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const Piece* piece = pieceAt(address);
  return piece != nullptr ? std::optional(piece->saved + (address - piece->start)) : std::nullopt;
}

uintptr_t SnapshotWriter::required(const void* pointer) const {
  const std::optional saved = savedAddressOf(pointer);
  if (!saved) DEMI_UNREACHABLE("a snapshot has a pointer to memory that it does not keep");
  return *saved;
}

size_t SnapshotWriter::offsetOf(const void* kept) const {
  const size_t offset = required(kept) - address_;
  DEMI_CHECK(offset < size_);
  return offset;
}

void SnapshotWriter::setWord(const void* place, uintptr_t saved) {
  const size_t offset = offsetOf(place);
  storeUnaligned(copies_->begin() + offset, saved);
  if (saved != 0) markPointer(offset);
}

// A view is two words, of which the library decides which comes first. An empty one may point anywhere.
void SnapshotWriter::relocateView(const void* view, const void* data, bool isEmpty) {
  const auto* words = static_cast<const std::byte*>(view);
  const bool isFirst = loadUnaligned<const void*>(words) == data;
  setWord(words + (isFirst ? 0 : sizeof(data)), isEmpty ? 0 : required(data));
}

void SnapshotWriter::markPointer(size_t offset) {
  DEMI_CHECK(offset % kPointerAlignment == 0);
  const size_t bit = offset / kPointerAlignment;
  if (bit / kBitsPerWord >= pointers_.size()) pointers_.resize((bit / kBitsPerWord) + 1);
  pointers_[bit / kBitsPerWord] |= uint64_t{1} << (bit % kBitsPerWord);
}

std::span<const uint64_t> SnapshotWriter::pointerBitmap() {
  pointers_.resize(((size_ + stream_.size()) / kPointerAlignment / kBitsPerWord) + 1);
  return pointers_;
}

uintptr_t SnapshotWriter::append(const void* data, size_t size) {
  const uintptr_t start = position();
  const auto* bytes = static_cast<const std::byte*>(data);
  stream_.insert(stream_.end(), bytes, bytes + size);
  stream_.resize(alignUp(stream_.size(), SnapshotReader::kAlignment));
  return start;
}

void SnapshotWriter::putSavedAddress(uintptr_t saved) {
  if (saved != 0) markPointer(position() - address_);
  put(saved);
}

const void* SnapshotWriter::findUnrelocated(Kind kind) const {
  for (const Piece& piece : pieces_) {
    if (piece.kind != kind) continue;
    const auto* original = std::bit_cast<const std::byte*>(piece.start);
    const std::byte* copy = copies_->begin() + (piece.saved - address_);
    for (size_t at = 0; at + sizeof(uintptr_t) <= piece.size; at += kPointerAlignment) {
      const auto word = loadUnaligned<uintptr_t>(original + at);
      const Piece* target = pieceAt(word);
      // Any pair of numbers may look like an address in what is as large as a heap or a JDK.
      if (target != nullptr && target->kind > Kind::Heap && loadUnaligned<uintptr_t>(copy + at) == word)
        return original + at;
    }
  }
  return nullptr;
}

}  // namespace demi
