#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/function_ref.h"

namespace demi {

struct Class;
struct Loader;

// The promises that two loaders mean the same class by one name (JVMS 5.3.4).
class LoaderConstraints {
 public:
  // A loader, and the class that it has under the name so far, if any.
  struct View {
    const Loader* loader;
    const Class* type;
  };

  // False, with nothing changed, if the two already disagree.
  bool impose(std::string_view name, View a, View b);
  // That `loader` has found `type`. Returns the other class that it was bound to instead, or nullptr.
  const Class* record(const Loader& loader, const Class& type);
  void forget(FunctionRef<bool(const Loader*)> isDead);

 private:
  struct Group {
    const Class* type = nullptr;
    std::vector<const Loader*> loaders;
  };
  using Groups = std::vector<Group>;

  static Group& groupOf(Groups& groups, View view);

  std::map<std::string, Groups, std::less<>> groupsByName_;
};

}  // namespace demi
