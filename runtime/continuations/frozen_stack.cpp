#include "runtime/continuations/frozen_stack.h"

#include <algorithm>
#include <bit>

#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

// Most threads always park at about the same depth, so the first arrays fit exactly.
int32_t grownLength(size_t needed, bool isFirst) {
  return static_cast<int32_t>(isFirst ? needed : needed + (needed / 2));
}

}  // namespace

size_t InterpretedRecord::referenceCount() {
  size_t count = 1;
  for (const uint64_t bits : referenceBits()) count += std::popcount(bits);
  return count;
}

void FrozenStack::makeRoom(JavaThread& thread, const Handle& continuation, size_t words, size_t references) {
  const Handle old = getField(continuation, jdk::kContinuationChunk);
  const size_t usedWords = old ? getField(old, jdk::kChunkBottom) - getField(old, jdk::kChunkTop) : 0;
  const int32_t usedReferences = old ? getField(old, jdk::kChunkReferenceCount) : 1;
  // A thread has that much for compiled frames, and as much for interpreted ones.
  if (usedWords != 0 && (usedWords + words) * sizeof(Slot) > 2 * thread.stack.size())
    throwStackOverflow(thread);

  const Handle chunk = newInstance(thread, loadBootClass(thread, jdk::kStackChunk));
  const Handle newReferences =
      newObjectArray(thread, thread.vm.jdk()[jdk::kObject], grownLength(usedReferences + references, !old));
  const Handle newWords = newPrimitiveArray(thread, JavaType::Long, grownLength(usedWords + words, !old));
  const NoSafepointScope noSafepoint;
  newReferences.setElement(0, newWords);
  setField(chunk, jdk::kChunkReferences, newReferences);
  setField(chunk, jdk::kChunkReferenceCount, usedReferences);
  setField(chunk, jdk::kChunkBottom, newWords.length());
  setField(chunk, jdk::kChunkTop, newWords.length() - static_cast<int32_t>(usedWords));
  const FrozenStack from(thread, continuation);
  setField(continuation, jdk::kContinuationChunk, chunk);
  if (!old) return;
  const FrozenStack to(thread, continuation);
  std::ranges::copy(from.words_.last(usedWords), to.words_.last(usedWords).begin());
  thread.heap.copy(to.references_.data() + 1, from.references_.data() + 1, usedReferences - 1);
}

bool FrozenStack::walkRecords(FunctionRef<bool(const FrozenRecord&)> visit) const {
  if (isEmpty()) return true;
  size_t references = *referenceCount_;
  for (size_t word = *top_; word != words_.size();) {
    const FrozenRecord record = recordAt(&words_[word], references);
    if (!visit(record)) return false;
    word += record.wordCount;
    references -= record.references.size();
  }
  return true;
}

bool FrozenStack::walk(FrameVisitor visit) const {
  return walkRecords([&](const FrozenRecord& record) {
    if (record.tag->kind() == RecordTag::Kind::Locks) return true;
    if (record.tag->kind() == RecordTag::Kind::Interpreted)
      return visit({.method = &record.tag->method(), .bci = record.interpreted().bci});
    const DebugInfo info = record.tag->site().owner.code().debugInfo();
    for (ScopeId id = record.tag->site().scope; id != ScopeId::None;) {
      const Scope scope = info.scope(id);
      if (!visit({.method = scope.method, .bci = scope.bci})) return false;
      id = scope.caller;
    }
    return true;
  });
}

}  // namespace demi
