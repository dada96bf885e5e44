#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "codecache/dependency.h"

namespace demi {

class NMethod;

// Which nmethods assume what. A new class is checked against each distinct assumption about its supertypes
// once, however many nmethods share it.
class DependencyIndex {
 public:
  void add(NMethod& code);
  void remove(NMethod& code);

  // The nmethods whose assumptions `loaded`, now in the hierarchy, has made false. There may be repeats.
  std::vector<NMethod*> brokenBy(const Class& loaded) const;

 private:
  struct Assumption {
    Dependency dependency;
    std::unordered_set<NMethod*> dependents;
  };

  std::unordered_map<const Class*, std::vector<Assumption>> byType_;
};

}  // namespace demi
