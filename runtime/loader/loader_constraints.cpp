#include "runtime/loader/loader_constraints.h"

#include <algorithm>

#include "core/model/class.h"

namespace demi {

LoaderConstraints::Group& LoaderConstraints::groupOf(Groups& groups, View view) {
  for (Group& group : groups) {
    if (std::ranges::count(group.loaders, view.loader) != 0) return group;
  }
  return groups.emplace_back(Group{.type = view.type, .loaders = {view.loader}});
}

bool LoaderConstraints::impose(std::string_view name, View a, View b) {
  if (a.type != nullptr && b.type != nullptr) return a.type == b.type;
  auto entry = groupsByName_.find(name);
  if (entry == groupsByName_.end()) entry = groupsByName_.emplace(name, Groups{}).first;
  Groups& groups = entry->second;

  // Adding the second group must not move the first.
  groups.reserve(groups.size() + 2);
  Group& first = groupOf(groups, a);
  Group& second = groupOf(groups, b);
  if (&first == &second) return true;
  if (first.type != nullptr && second.type != nullptr && first.type != second.type) return false;
  if (first.type == nullptr) first.type = second.type;
  first.loaders.insert(first.loaders.end(), second.loaders.begin(), second.loaders.end());
  groups.erase(groups.begin() + (&second - groups.data()));
  return true;
}

const Class* LoaderConstraints::record(const Loader& loader, const Class& type) {
  const auto entry = groupsByName_.find(type.name);
  if (entry == groupsByName_.end()) return nullptr;
  Group& group = groupOf(entry->second, {.loader = &loader, .type = &type});
  if (group.type == nullptr) group.type = &type;
  return group.type == &type ? nullptr : group.type;
}

void LoaderConstraints::forget(FunctionRef<bool(const Loader*)> isDead) {
  for (auto& [name, groups] : groupsByName_) {
    for (Group& group : groups) {
      std::erase_if(group.loaders, isDead);
      if (group.type != nullptr && isDead(group.type->loader)) group.type = nullptr;
    }
    std::erase_if(groups, [](const Group& group) { return group.loaders.size() < 2; });
  }
  std::erase_if(groupsByName_, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace demi
