#include "runtime/loader/loader_constraints.h"

#include <algorithm>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "core/model/class.h"
#include "core/model/loader.h"

namespace demi {
namespace {

// About what a name takes besides its text, and what each loader in one of its agreements does.
constexpr size_t kConstrainedNameBytes = 192;
constexpr size_t kConstrainedLoaderBytes = 64;

}  // namespace

LoaderConstraints::Agreement* LoaderConstraints::findAgreement(const Loader& loader, std::string_view name) {
  const auto entry = agreementsByName_.find(name);
  if (entry == agreementsByName_.end()) return nullptr;
  for (Agreement& agreement : entry->second) {
    if (std::ranges::count(agreement.loaders, &loader) != 0) return &agreement;
  }
  return nullptr;
}

LoaderConstraints::Agreement& LoaderConstraints::agreementOf(Agreements& agreements, View view) {
  for (Agreement& agreement : agreements) {
    if (std::ranges::count(agreement.loaders, view.loader) != 0) return agreement;
  }
  charge_.add(kConstrainedLoaderBytes);
  return agreements.emplace_back(Agreement{.type = view.type, .loaders = {view.loader}});
}

bool LoaderConstraints::impose(std::string_view name, View a, View b) {
  if (a.type != nullptr && b.type != nullptr) return a.type == b.type;
  auto entry = agreementsByName_.find(name);
  if (entry == agreementsByName_.end()) {
    entry = agreementsByName_.emplace(name, Agreements{}).first;
    charge_.add(kConstrainedNameBytes + name.size());
  }
  Agreements& agreements = entry->second;

  // Adding the second agreement must not move the first.
  agreements.reserve(agreements.size() + 2);
  Agreement& first = agreementOf(agreements, a);
  Agreement& second = agreementOf(agreements, b);
  if (&first == &second) return true;
  if (first.type != nullptr && second.type != nullptr && first.type != second.type) return false;
  if (first.type == nullptr) first.type = second.type;
  first.loaders.insert(first.loaders.end(), second.loaders.begin(), second.loaders.end());
  agreements.erase(agreements.begin() + (&second - agreements.data()));
  return true;
}

const Class* LoaderConstraints::conflictOf(const Loader& loader, std::string_view name, const Class* type) {
  const Agreement* agreement = findAgreement(loader, name);
  return agreement != nullptr && agreement->type != type ? agreement->type : nullptr;
}

void LoaderConstraints::record(const Loader& loader, const Class& type) {
  if (Agreement* agreement = findAgreement(loader, type.name)) agreement->type = &type;
}

void LoaderConstraints::forgetUnloaded() {
  size_t bytes = 0;
  for (auto& [name, agreements] : agreementsByName_) {
    for (Agreement& agreement : agreements) {
      std::erase_if(agreement.loaders, [](const Loader* loader) { return loader->group->isUnloaded; });
      if (agreement.type != nullptr && agreement.type->group->isUnloaded) agreement.type = nullptr;
    }
    std::erase_if(agreements, [](const Agreement& agreement) { return agreement.loaders.size() < 2; });
    if (!agreements.empty()) bytes += kConstrainedNameBytes + name.size();
    for (const Agreement& agreement : agreements) bytes += agreement.loaders.size() * kConstrainedLoaderBytes;
  }
  std::erase_if(agreementsByName_, [](const auto& entry) { return entry.second.empty(); });
  charge_.set(bytes);
}

void LoaderConstraints::save(SnapshotWriter& out) const {
  out.put(charge_.bytes());
  out.put(agreementsByName_.size());
  for (const auto& [name, agreements] : agreementsByName_) {
    out.putText(name);
    out.put(agreements.size());
    for (const Agreement& agreement : agreements) {
      out.putPointer(agreement.type);
      out.putPointers(agreement.loaders);
    }
  }
}

void LoaderConstraints::restore(SnapshotReader& in) {
  charge_.set(in.take<size_t>());
  for (auto left = in.take<size_t>(); left > 0; --left) {
    Agreements& agreements =
        agreementsByName_.emplace_hint(agreementsByName_.end(), in.takeText(), 0)->second;
    agreements.resize(in.take<size_t>());
    for (Agreement& agreement : agreements) {
      in.take(agreement.type);
      const std::span loaders = in.takeArray<const Loader*>();
      agreement.loaders.assign(loaders.begin(), loaders.end());
    }
  }
}

}  // namespace demi
