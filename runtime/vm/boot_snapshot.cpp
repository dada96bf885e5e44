#include "runtime/vm/boot_snapshot.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/machine.h"
#include "core/base/process_locks.h"
#include "gc/sizing_policy.h"
#include "runtime/jdk/fresh.h"
#include "runtime/options/path_properties.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/snapshot_file.h"
#include "runtime/vm/snapshot_folder.h"
#include "runtime/vm/warm_up.h"

namespace demi {
namespace {

// In less, the objects that the warm-up leaves would take room that a program could miss.
constexpr size_t kSmallestHeapForSnapshot = 8 * kMB;

bool mayNameJdkClasses(const AssertionRule& rule) {
  return std::ranges::any_of(jdk::kPackageRoots, [&](std::string_view root) {
    const std::string_view package = std::string_view(rule.pattern).substr(0, rule.pattern.find("..."));
    return package.starts_with(root) || (!package.empty() && root.starts_with(package));
  });
}

// Throws SnapshotError for what makes the boot come out differently.
void requireUsualBoot(const VmConfig& config) {
  const auto refuseIf = [](bool applies, const char* reason) {
    if (applies) throw SnapshotError(reason);
  };
  const Flags& flags = config.flags;
  refuseIf(!flags.UseSharedSpaces, "-Xshare:off was given");
  refuseIf(config.systemAssertions || std::ranges::any_of(config.assertions, mayNameJdkClasses),
           "an option sets assertions in the JDK");
  refuseIf(config.enablesPreview, "--enable-preview was given");
  refuseIf(!config.runsFinalizers, "finalization is disabled");
  refuseIf(flags.BytecodeVerificationLocal, "the JDK's classes are to be verified");
  refuseIf(flags.hashCode != Flags{}.hashCode, "-XX:hashCode was given");
  refuseIf(spareWritableSpace() != SIZE_MAX, "the process has a limit on its address space");
  refuseIf(HeapLimits(flags).maxBytes < kSmallestHeapForSnapshot, "the heap is too small");
  for (const auto& [name, value] : config.properties) {
    struct stat status{};
    // Since 21 the boot warns of a folder for temporary files that is none.
    if (name.starts_with(jdk::kModulePropertyPrefix) || name == kBootClassPathProperty ||
        (name == jdk::kTemporaryFolderProperty &&
         (stat(value.c_str(), &status) != 0 || !S_ISDIR(status.st_mode))))
      throw SnapshotError(name + " is set");
  }
}

// What a process knows of one JDK.
struct KeptSnapshot {
  std::string javaHome;
  std::shared_ptr<const SnapshotFile> snapshot;
  bool isDue = true;  // for the next VM to make
  std::string whyNone = "it is being made";
};

// A host may make a VM while the process exits, so it is never destroyed.
std::vector<KeptSnapshot>& keptSnapshots() {
  static auto* const kAll = new std::vector<KeptSnapshot>;
  return *kAll;
}

// A host that makes one VM should not pay for a snapshot. No thread waits for another to make it.
std::shared_ptr<const SnapshotFile> snapshotInMemory(const VmConfig& config) {
  constexpr size_t kMostJdks = 8;
  const auto find = [&] {
    return std::ranges::find(keptSnapshots(), config.flags.JavaHome, &KeptSnapshot::javaHome);
  };
  {
    const Lock lock(mutexOf(SharedTable::BootSnapshots));
    const auto kept = find();
    if (kept == keptSnapshots().end()) {
      if (keptSnapshots().size() < kMostJdks) keptSnapshots().push_back({.javaHome = config.flags.JavaHome});
      throw SnapshotError("this is the process's first VM on its JDK");
    }
    if (kept->snapshot) {
      try {
        kept->snapshot->origin().requireSameJdk(config);
        return kept->snapshot;
      } catch (const SnapshotError&) {
        kept->snapshot = nullptr;
        kept->isDue = true;
      }
    }
    if (!std::exchange(kept->isDue, false)) throw SnapshotError(kept->whyNone);
  }
  try {
    std::shared_ptr made = takeBootSnapshot(config, WarmUp::Brief)->keepInMemory();
    const Lock lock(mutexOf(SharedTable::BootSnapshots));
    return find()->snapshot = std::move(made);
  } catch (const std::exception& error) {
    const Lock lock(mutexOf(SharedTable::BootSnapshots));
    throw SnapshotError(find()->whyNone = fmt::format("it could not be made: {}", error.what()));
  }
}

std::shared_ptr<const SnapshotFile> snapshotInFolder(const VmConfig& config) {
  const SnapshotFolder folder(config.bootSnapshotFolder);
  const std::string path = folder.pathFor(config.flags.JavaHome);
  const auto open = [&] {
    auto snapshot = std::make_shared<const SnapshotFile>(path, SnapshotFile::Writers::OnlyThisUser);
    if (!snapshot->origin().isBoot) throw SnapshotError("it is no boot snapshot");
    snapshot->origin().requireSameJdk(config);
    SnapshotFolder::noteUse(path);
    return snapshot;
  };
  try {
    return open();
  } catch (const SnapshotError&) {
    folder.makeRoom();
  }
  try {
    takeBootSnapshot(config, WarmUp::Thorough)->writeTo(path);
    return open();
  } catch (const std::exception& error) {
    throw SnapshotError(fmt::format("{} could not be made: {}", path, error.what()));
  }
}

}  // namespace

std::expected<std::shared_ptr<const SnapshotFile>, std::string> bootSnapshotFor(const VmConfig& config) try {
  requireUsualBoot(config);
  std::shared_ptr snapshot =
      config.bootSnapshotFolder.empty() ? snapshotInMemory(config) : snapshotInFolder(config);
  if (const std::string_view name = snapshot->origin().findMisfitProperty(config); !name.empty())
    return std::unexpected(fmt::format("{} is set", name));
  return snapshot;
} catch (const SnapshotError& refusal) {
  return std::unexpected(refusal.what());
}

}  // namespace demi
