#pragma once

#include <bit>
#include <span>

#include "core/model/handle.h"
#include "core/model/slot.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_frame.h"
#include "runtime/threads/java_thread.h"
#include "runtime/tiering/frozen_code.h"

namespace demi {

struct Sleeper;

// The first word of a record: what kind it is, and a pointer that tells how long.
class RecordTag {
 public:
  enum class Kind : uint8_t {
    Compiled,     // of a FrozenSite. The copy of a frame follows, and its references are the site's and the
                  // token
    Interpreted,  // of a Method, which may be native: see InterpretedRecord
    Locks,        // of a Sleeper or nullptr: see LocksRecord
  };

  RecordTag(Kind kind, const void* pointer, bool mustDeoptimize = false)
      : bits_(reinterpret_cast<uintptr_t>(pointer) | std::to_underlying(kind) |
              (mustDeoptimize ? kDeoptimize : 0)) {}

  Kind kind() const { return static_cast<Kind>(bits_ & kKindMask); }
  bool mustDeoptimize() const { return (bits_ & kDeoptimize) != 0; }
  const FrozenSite& site() const { return *pointer<FrozenSite>(); }
  Method& method() const { return *pointer<Method>(); }
  Sleeper* sleeper() const { return pointer<Sleeper>(); }

 private:
  static constexpr uintptr_t kKindMask = 3;
  static constexpr uintptr_t kDeoptimize = 4;

  template <class T>
  T* pointer() const {
    return std::bit_cast<T*>(bits_ & ~(kKindMask | kDeoptimize));
  }

  uintptr_t bits_;
};

// It is followed by the frame's locals and operands, and then a bit for each of those that says whether it is
// a reference. The record's last reference is the mirror of the method's class, which keeps that loaded.
struct InterpretedRecord {
  static constexpr uint32_t kBitsInWord = 64;

  enum class ResumePoint : uint8_t {
    AfterCall,
    AfterMonitorEnter,
    AtStart,  // of a synchronized method, which has its lock by then
    Native,   // Object.wait, which has no slots and is kept only to be seen in stack traces
  };

  RecordTag tag;
  uint32_t bci;
  uint32_t slotCount : 24;
  ResumePoint resume : 8;

  Slot* slots() { return reinterpret_cast<Slot*>(this + 1); }
  std::span<uint64_t> referenceBits() { return {&(slots() + slotCount)->bits, wordsForBits(slotCount)}; }
  static size_t wordsForBits(size_t slots) { return (slots + kBitsInWord - 1) / kBitsInWord; }
  static size_t wordsFor(size_t slots) {
    return (sizeof(InterpretedRecord) / sizeof(Slot)) + slots + wordsForBits(slots);
  }
  size_t referenceCount();

  // In the order of the record's references.
  void forEachReference(const auto& visit) {
    Slot* first = slots();
    for (uint64_t bits : referenceBits()) {
      for (; bits != 0; bits &= bits - 1) visit(first[std::countr_zero(bits)]);
      first += kBitsInWord;
    }
  }
};

// The entries of the lock stack that the frames hold. It lies on top of them, if there are any. A word
// follows for each, from the oldest, that says whether it is a reentry, and the objects are the record's
// references. With a sleeper, the continuation cannot go on until that has got its lock, which is among
// these.
struct LocksRecord {
  RecordTag tag;
  uint32_t count;
  uint32_t awaited;  // which of them the sleeper is queued on

  Slot* reentries() { return reinterpret_cast<Slot*>(this + 1); }
  static size_t wordsFor(size_t locks) { return (sizeof(LocksRecord) / sizeof(Slot)) + locks; }
};

// The frames of a continuation that are not on any thread's stack, as a stack of *records*, one for each
// frame. They lie in two ordinary arrays, so the collector needs to know nothing of them, and a young pause
// does not look at those of a thread that has long been parked.
//
// The StackChunk refers to an Object[], which has the references of the records from the oldest on. Its first
// element is a long[], with all else, from the newest record to the oldest, which ends where the array does.
//
// This is a view of those, and there is no safepoint while it lives.
class FrozenStack : Pinned {
 public:
  // One record where it lies.
  struct Record {
    RecordTag* tag;
    size_t wordCount;
    std::span<Ref> references;

    Slot* copyOfFrame() const { return reinterpret_cast<Slot*>(tag + 1); }
    InterpretedRecord& interpreted() const { return *reinterpret_cast<InterpretedRecord*>(tag); }
    LocksRecord& locks() const { return *reinterpret_cast<LocksRecord*>(tag); }
  };

  FrozenStack(JavaThread& thread, const Handle& continuation);

  // Sees to it that so much more can be pushed. Throws OutOfMemoryError, or StackOverflowError if the frames
  // would never have fitted on a thread's stack.
  static void makeRoom(JavaThread& thread, const Handle& continuation, size_t words, size_t references);
  bool hasRoom(size_t words, size_t references) const;

  bool isEmpty() const { return words_.empty() || std::cmp_equal(*top_, words_.size()); }
  RecordTag* newestTag() const { return reinterpret_cast<RecordTag*>(&words_[*top_]); }
  bool isEnd(const RecordTag* tag) const {
    return tag == static_cast<const void*>(words_.data() + words_.size());
  }
  Record newest() const { return recordAt(&words_[*top_], *referenceCount_); }
  // The caller fills it in, and needs no barrier for its references. It may be several records.
  Record push(size_t words, size_t references);
  // The newest ones together, given how much they take.
  Record newest(size_t words, size_t references) const {
    return {.tag = newestTag(),
            .wordCount = words,
            .references = references_.first(*referenceCount_).last(references)};
  }
  void pop(const Record& newest);

  // These two go from the newest, and return false if the visitor stopped the walk.
  bool walkRecords(FunctionRef<bool(const Record&)> visit) const;
  bool walk(FrameVisitor visit) const;

 private:
  Record recordAt(Slot* first, size_t referencesEnd) const;

  NoSafepointScope noSafepoint_;
  const HeapAccess& heap_;
  // These are empty until the continuation first yields.
  std::span<Slot> words_;
  std::span<Ref> references_;
  int32_t* top_ = nullptr;
  int32_t* referenceCount_ = nullptr;
};
using FrozenRecord = FrozenStack::Record;

inline FrozenStack::FrozenStack(JavaThread& thread, const Handle& continuation) : heap_(thread.heap) {
  const NoSafepointScope noSafepoint;
  const LoadedJdk& known = thread.vm.jdk();
  const Ref stored = *heap_.decode(continuation.ref())->at<Ref>(known[jdk::kContinuationChunk]);
  if (stored == Ref::Null) return;
  Object* chunk = heap_.decode(stored);
  Array* references = heap_.decodeArray(*chunk->at<Ref>(known[jdk::kChunkReferences]));
  references_ = {references->data<Ref>(), static_cast<size_t>(references->length)};
  Array* words = heap_.decodeArray(references_[0]);
  words_ = {words->data<Slot>(), static_cast<size_t>(words->length)};
  top_ = chunk->at<int32_t>(known[jdk::kChunkTop]);
  referenceCount_ = chunk->at<int32_t>(known[jdk::kChunkReferenceCount]);
}

inline bool FrozenStack::hasRoom(size_t words, size_t references) const {
  return top_ != nullptr && std::cmp_less_equal(words, *top_) &&
         *referenceCount_ + references <= references_.size();
}

inline FrozenRecord FrozenStack::recordAt(Slot* first, size_t referencesEnd) const {
  FrozenRecord record{.tag = reinterpret_cast<RecordTag*>(first)};
  size_t references = 0;
  switch (record.tag->kind()) {
    case RecordTag::Kind::Compiled: {
      const FrozenSite& site = record.tag->site();
      record.wordCount = 1 + site.registerWords + site.frameWords;
      references = site.references.size() + 1;
      break;
    }
    case RecordTag::Kind::Interpreted:
      record.wordCount = InterpretedRecord::wordsFor(record.interpreted().slotCount);
      references = record.interpreted().referenceCount();
      break;
    case RecordTag::Kind::Locks:
      references = record.locks().count;
      record.wordCount = LocksRecord::wordsFor(references);
      break;
  }
  record.references = references_.first(referencesEnd).last(references);
  return record;
}

inline FrozenRecord FrozenStack::push(size_t words, size_t references) {
  DEMI_ASSERT(hasRoom(words, references));
  *top_ -= static_cast<int32_t>(words);
  heap_.beforeStores(references_.data() + *referenceCount_, references);
  *referenceCount_ += static_cast<int32_t>(references);
  return {.tag = reinterpret_cast<RecordTag*>(&words_[*top_]),
          .wordCount = words,
          .references = references_.first(*referenceCount_).last(references)};
}

inline void FrozenStack::pop(const FrozenRecord& newest) {
  const NoSafepointScope noSafepoint;
  // Only a collector that marks while Java runs needs to hear of a null.
  if (heap_.snapshot != nullptr) heap_.beforeStores(newest.references.data(), newest.references.size());
  Ref null = Ref::Null;
  for (Ref& reference : newest.references) __atomic_store(&reference, &null, __ATOMIC_RELAXED);
  *top_ += static_cast<int32_t>(newest.wordCount);
  *referenceCount_ -= static_cast<int32_t>(newest.references.size());
}

// Most frames are a few words, for which calling memcpy would cost more than the copy.
inline void copyWords(const void* from, size_t count, void* to) {
  constexpr size_t kPair = 2 * sizeof(Slot);
  const size_t size = count * sizeof(Slot);
  size_t done = 0;
  for (; done + kPair <= size; done += kPair) {
    __builtin_memcpy(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done, kPair);
    // Keeps the compiler from making that call of the loop.
    asm("" : "+r"(done));
  }
  if (done != size)
    __builtin_memcpy(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done,
                     sizeof(Slot));
}

}  // namespace demi
