#include "codecache/dependency_index.h"

#include <algorithm>

#include "codecache/nmethod.h"
#include "core/model/class.h"

namespace demi {

void DependencyIndex::add(NMethod& code) {
  code.debugInfo().forEachDependency([&](const Dependency& dependency) {
    std::vector<Assumption>& assumptions = byType_[dependency.type];
    const auto found = std::ranges::find(assumptions, dependency, &Assumption::dependency);
    (found != assumptions.end() ? *found : assumptions.emplace_back(Assumption{.dependency = dependency}))
        .dependents.insert(&code);
  });
}

void DependencyIndex::remove(NMethod& code) {
  code.debugInfo().forEachDependency([&](const Dependency& dependency) {
    std::vector<Assumption>& assumptions = byType_.at(dependency.type);
    const auto found = std::ranges::find(assumptions, dependency, &Assumption::dependency);
    found->dependents.erase(&code);
    if (found->dependents.empty()) assumptions.erase(found);
    if (assumptions.empty()) byType_.erase(dependency.type);
  });
}

std::vector<NMethod*> DependencyIndex::brokenBy(const Class& loaded) const {
  std::vector<NMethod*> broken;
  const auto check = [&](const Class* supertype) {
    const auto entry = byType_.find(supertype);
    if (entry == byType_.end()) return;
    for (const auto& [dependency, dependents] : entry->second) {
      if (!dependency.holds()) broken.insert(broken.end(), dependents.begin(), dependents.end());
    }
  };
  for (const Class* ancestor = loaded.super; ancestor != nullptr; ancestor = ancestor->super) check(ancestor);
  for (const InterfaceTable* table : loaded.interfaces) check(table->interface);
  return broken;
}

}  // namespace demi
