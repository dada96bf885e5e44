#include "runtime/loader/field_layout.h"

#include <algorithm>
#include <vector>

#include "core/base/arena.h"
#include "runtime/jdk/layouts.h"

namespace demi {
namespace {

// Hands out aligned offsets. Asked for the largest sizes first, it leaves at most one gap, and fills that.
class OffsetAllocator {
 public:
  explicit OffsetAllocator(uint32_t start) : end_(start) {}

  uint32_t end() const { return end_; }

  uint32_t append(uint32_t size) {
    const uint32_t offset = alignUp(end_, size);
    if (offset != end_) {
      gapStart_ = end_;
      gapEnd_ = offset;
    }
    end_ = offset + size;
    return offset;
  }

  // The gap ends on an aligned offset, so it is filled from there.
  uint32_t place(uint32_t size) { return gapEnd_ - gapStart_ >= size ? gapEnd_ -= size : append(size); }

 private:
  uint32_t end_;
  uint32_t gapStart_ = 0;
  uint32_t gapEnd_ = 0;
};

// The references come out adjacent, between the wide fields and the rest.
ReferenceRun assignOffsets(Class& type, bool statics, OffsetAllocator& offsets) {
  const auto placePrimitives = [&](uint32_t shift) {
    for (Field& field : type.fields) {
      if (field.access.isStatic() == statics && field.type != JavaType::Reference &&
          sizeShiftOf(field.type) == shift) {
        field.offset = offsets.place(1U << shift);
      }
    }
  };
  placePrimitives(3);
  ReferenceRun run{};
  for (Field& field : type.fields) {
    if (field.access.isStatic() != statics || field.type != JavaType::Reference) continue;
    field.offset = offsets.append(sizeof(Ref));
    if (run.count++ == 0) run.offset = field.offset;
  }
  for (const uint32_t shift : {2, 1, 0}) placePrimitives(shift);
  return run;
}

void appendRun(std::vector<ReferenceRun>& runs, ReferenceRun run) {
  if (run.count == 0) return;
  if (!runs.empty() && runs.back().offset + (runs.back().count * sizeof(Ref)) == run.offset) {
    runs.back().count += run.count;
  } else {
    runs.push_back(run);
  }
}

const Field* findReferent(const Class& reference) {
  const auto found = std::ranges::find_if(
      reference.fields, [](const Field& field) { return jdk::kReferenceReferent.matches(field); });
  return found != reference.fields.end() ? &*found : nullptr;
}

void classify(Class& type, std::optional<jdk::ClassRow> row) {
  if (type.super != nullptr) {
    type.kind = type.super->kind;
    type.strength = type.super->strength;
  }
  if (!row) return;
  if (row == jdk::kClass) type.kind = ClassKind::Mirror;
  if (row == jdk::kClassLoader) type.kind = ClassKind::ClassLoader;
  if (row == jdk::kReference) type.kind = ClassKind::Reference;
  if (row == jdk::kSoftReference) type.strength = ReferenceStrength::Soft;
  if (row == jdk::kWeakReference) type.strength = ReferenceStrength::Weak;
  if (row == jdk::kFinalReference) type.strength = ReferenceStrength::Final;
  if (row == jdk::kPhantomReference) type.strength = ReferenceStrength::Phantom;
}

}  // namespace

void layOutInstance(Class& type, std::optional<jdk::ClassRow> row, Arena& arena) {
  classify(type, row);
  OffsetAllocator offsets(type.super != nullptr ? type.super->fieldsEnd : Object::kHeaderSize);
  std::vector<ReferenceRun> runs;
  if (type.super != nullptr) runs.assign(type.super->references.begin(), type.super->references.end());

  if (row && jdk::hasVmPointer(*row)) offsets.append(sizeof(void*));
  if (row == jdk::kRandom) offsets.append(sizeof(bool));
  if (row == jdk::kClass && type.findField(jdk::kClassSigners.nameIn(jdk::Version::Jdk25).name) == nullptr) {
    static_assert(jdk::kHiddenSignersOffset == jdk::kHiddenProtectionDomainOffset + sizeof(Ref));
    runs.push_back({.offset = offsets.append(2 * sizeof(Ref)), .count = 2});
  }

  const ReferenceRun own = assignOffsets(type, false, offsets);
  const Field* referent = row == jdk::kReference ? findReferent(type) : nullptr;
  for (uint32_t offset = own.offset, left = own.count; left > 0; --left, offset += sizeof(Ref)) {
    if (referent == nullptr || referent->offset != offset) appendRun(runs, {.offset = offset, .count = 1});
  }
  type.references = arena.copy(runs);
  type.fieldsEnd = offsets.end();
  type.instanceSize = alignUp(offsets.end(), kObjectAlignment);
}

void layOutStatics(Class& type, uint32_t mirrorBaseSize) {
  OffsetAllocator offsets(mirrorBaseSize);
  type.staticReferences = assignOffsets(type, true, offsets);
  type.mirrorSize = alignUp(offsets.end(), kObjectAlignment);
}

}  // namespace demi
