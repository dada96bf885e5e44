#include "gc/reachable.h"

#include "gc/object_walk.h"
#include "gc/postponed_runs.h"
#include "gc/roots.h"

namespace demi {

void visitReachable(Generations& heap, HeapHost& host, FunctionRef<bool(Ref, const Class&)> isKeeper,
                    FunctionRef<void(Ref, Ref, const Class&)> visit) {
  std::vector<bool> isReached(RegionTable::offsetOf(heap.regions.limit()) >> kObjectAlignmentShift);
  std::vector<Ref> unvisited;
  PostponedRuns postponed;
  const auto reach = [&](Ref ref) {
    if (ref == Ref::Null || isReached[std::to_underlying(ref)]) return;
    isReached[std::to_underlying(ref)] = true;
    unvisited.push_back(ref);
  };
  const auto reachAll = [&](std::span<Ref> fields) {
    if (fields.size() > PostponedRuns::kFieldsPerSlice) return postponed.add(fields);
    for (const Ref field : fields) reach(field);
  };
  const auto reachRoot = [&](const Ref& root) {
    reach(root);
    return false;
  };

  scanStrongRoots(heap, host, RootScanner(reachRoot, false));
  host.visitGroups([&](ClassGroup& group) { forEachGroupRoot(group, reach); });
  std::vector<Ref> keepers;
  Ref keeper = Ref::Null;
  while (!unvisited.empty() || !postponed.isEmpty() || !keepers.empty()) {
    if (unvisited.empty() && !postponed.isEmpty()) {
      reachAll(postponed.takeSlice());
      continue;
    }
    const bool isTurnOfKeeper = unvisited.empty();
    std::vector<Ref>& list = isTurnOfKeeper ? keepers : unvisited;
    const Ref ref = list.back();
    list.pop_back();
    Object* object = heap.access.decode(ref);
    const Class& type = heap.access.classOf(object);
    if (isTurnOfKeeper) {
      keeper = ref;
    } else if (isKeeper(ref, type)) {
      keepers.push_back(ref);
      continue;
    }
    visit(keeper, ref, type);
    forEachFieldRun(object, type, reachAll);
  }
}

}  // namespace demi
