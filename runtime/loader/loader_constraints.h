#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/memory_meter.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;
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

  explicit LoaderConstraints(MemoryMeter& meter) : charge_(&meter) {}

  // False, with nothing changed, if the two already disagree.
  bool impose(std::string_view name, View a, View b);
  // The other class that `loader` is bound to mean by `name`, or nullptr if it is free to mean `type`, which
  // is nullptr for a class that is yet to be made.
  const Class* conflictOf(const Loader& loader, std::string_view name, const Class* type);
  // That `loader` has found `type`, with which there is no conflict.
  void record(const Loader& loader, const Class& type);
  void forgetUnloaded();

  void save(SnapshotWriter& out) const;
  void restore(SnapshotReader& in);

 private:
  // Loaders that must all mean one class, which may not be known yet.
  struct Agreement {
    const Class* type = nullptr;
    std::vector<const Loader*> loaders;
  };
  using Agreements = std::vector<Agreement>;

  Agreement* findAgreement(const Loader& loader, std::string_view name);
  Agreement& agreementOf(Agreements& agreements, View view);

  std::map<std::string, Agreements, std::less<>> agreementsByName_;
  MemoryCharge charge_;
};

}  // namespace demi
