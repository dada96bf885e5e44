#include "gc/heap_verifier.h"

#include <fmt/core.h>

#include "codecache/code_cache.h"
#include "core/model/class_group.h"
#include "gc/generations.h"
#include "gc/object_walk.h"
#include "gc/roots.h"

namespace demi {

class HeapVerifier::Traversal : Pinned {
 public:
  explicit Traversal(const HeapVerifier& verifier)
      : heap_(verifier.heap_),
        regions_(heap_.regions),
        oldBytes_(verifier.oldBytes_),
        isSeen_(RegionTable::offsetOf(regions_.limit()) >> kObjectAlignmentShift) {}

  // What is checked next, for messages.
  void setSource(std::string_view source) { source_ = source; }

  // Returns whether it is young.
  bool check(Ref ref) const {
    if (ref == Ref::Null) return false;
    const RegionIndex index = RegionTable::indexOf(ref);
    if (index >= regions_.limit() || offsetInRegion(ref) >= regions_.used(index))
      fail(ref, "is in free memory");
    if (isLarge(regions_.kind(index)) && offsetInRegion(ref) != 0) fail(ref, "is inside a large object");
    Object* object = heap_.access.decode(ref);
    const Class* type = heap_.access.classes[std::to_underlying(object->classId())];
    if (type == nullptr) fail(ref, "has no class");
    if ((object->classWord & Object::kCollectorMask) != 0) fail(ref, "has been left in transit");
    if (sizeOf(object, *type) > regions_.used(index) - offsetInRegion(ref)) fail(ref, "overruns its region");
    if (type->kind == ClassKind::Mirror && regions_.holdsYoung(ref)) fail(ref, "is a young mirror");
    return regions_.holdsYoung(ref);
  }

  bool follow(Ref ref) {
    const bool isYoungObject = check(ref);
    if (ref != Ref::Null && !isSeen_[std::to_underlying(ref)]) {
      isSeen_[std::to_underlying(ref)] = true;
      stack_.push_back(ref);
    }
    return isYoungObject;
  }

  // Dead old objects keep young ones alive too, so all that were old are starting points.
  void followOldRegion(RegionIndex index) {
    source_ = "an old region";
    const size_t start = RegionTable::offsetOf(index);
    forEachOldObject(heap_.access, start, start + regions_.used(index),
                     [&](Object* object, const Class& type) {
                       const Ref ref = heap_.access.encode(object);
                       if (regions_.kind(index) == RegionKind::Old) checkRecorded(ref, sizeOf(object, type));
                       if (wasOld(ref)) follow(ref);
                     });
  }

  // Returns the bytes of the small objects reached that were not old.
  size_t finish() {
    size_t bytes = 0;
    while (!stack_.empty()) {
      const Ref ref = stack_.back();
      stack_.pop_back();
      Object* object = heap_.access.decode(ref);
      const Class& type = heap_.access.classOf(object);
      if (!wasOld(ref) && sizeOf(object, type) < kLargeObjectSize) bytes += sizeOf(object, type);
      followFields(object, type, !regions_.holdsYoung(ref));
    }
    return bytes;
  }

 private:
  static size_t offsetInRegion(Ref ref) {
    return (size_t{std::to_underlying(ref)} * kObjectAlignment) % kRegionSize;
  }

  bool wasOld(Ref ref) const {
    const RegionIndex index = RegionTable::indexOf(ref);
    return index < oldBytes_.size() && offsetInRegion(ref) < oldBytes_[index];
  }

  void followFields(Object* object, const Class& type, bool isOld) {
    source_ = type.kind == ClassKind::Mirror ? object->vmPointer<Class>()->name : type.name;
    forEachFieldRun(object, type, heap_.referenceLayout, [&](std::span<Ref> fields) {
      for (const Ref& field : fields) {
        if (follow(field) && isOld && !heap_.cards.isDirty(heap_.access.offsetOf(&field))) {
          fail(field, "is young, but the old field's card is clean");
        }
      }
    });
  }

  void checkRecorded(Ref ref, size_t size) const {
    const size_t offset = heap_.access.offsetOf(heap_.access.decode(ref));
    for (size_t card = alignUp(offset, CardTable::kCardSize); card < offset + size;
         card += CardTable::kCardSize) {
      if (heap_.cards.objectCovering(card) != offset) fail(ref, "cannot be found from its card");
    }
  }

  [[noreturn]] void fail(Ref ref, std::string_view fault) const {
    const std::string message =
        fmt::format("heap verification: {:#x}, reached from {}, {}", std::to_underlying(ref), source_, fault);
    DEMI_UNREACHABLE(message.c_str());
  }

  const Generations& heap_;
  const RegionTable& regions_;
  const std::vector<size_t>& oldBytes_;
  std::vector<bool> isSeen_;
  std::vector<Ref> stack_;
  std::string_view source_;
};

HeapVerifier::HeapVerifier(Generations& heap, HeapHost& host)
    : heap_(heap), host_(host), oldBytes_(heap.regions.limit()) {
  for (RegionIndex index = 1; index < oldBytes_.size(); ++index) {
    if (!isYoung(heap.regions.kind(index))) oldBytes_[index] = heap.regions.used(index);
  }
}

size_t HeapVerifier::verify() const {
  Traversal traversal(*this);
  const auto follow = [&](const Ref& root) { return traversal.follow(root); };
  traversal.setSource("a thread or a global root");
  scanStrongRoots(heap_, host_, RootScanner(follow, false));
  traversal.setSource("an nmethod");
  scanCodeRoots(host_, RootScanner(follow, false));
  traversal.setSource("a group of classes");
  host_.visitGroups([&](ClassGroup& group) { forEachGroupRoot(group, [&](Ref root) { follow(root); }); });
  traversal.setSource("a weak root");
  const auto check = [&](const Ref& root) { return traversal.check(root); };
  host_.visitWeakRoots(RootScanner(check, false));

  for (RegionIndex index = 1; index < heap_.regions.limit(); ++index) {
    if (!isYoung(heap_.regions.kind(index))) traversal.followOldRegion(index);
  }
  return traversal.finish();
}

size_t HeapVerifier::countMarkedYoung() const {
  Traversal traversal(*this);
  traversal.setSource("a marked root");
  const auto follow = [&](const Ref& root) { return traversal.follow(root); };
  scanStrongRoots(heap_, host_, RootScanner(follow, false));
  if (CodeCache* code = host_.codeCache()) code->visitActiveOops([&](const Ref& oop) { follow(oop); });
  host_.visitGroups([&](ClassGroup& group) {
    if (group.isMarked) forEachGroupRoot(group, [&](Ref root) { follow(root); });
  });
  return traversal.finish();
}

}  // namespace demi
