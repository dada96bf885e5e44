#include <fmt/core.h>

#include "runtime/api/config.h"
#include "runtime/api/errors.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/snapshot/saving.h"

demi_error* demi_save_snapshot(demi_vm* vm, const char* path) {
  using namespace demi;
  const auto save = [&](JavaThread& thread) {
    const std::string file = &required(path, "path");
    if (thread.stack.hasFrames()) refuse("A VM cannot be saved from inside one of its callbacks");
    try {
      const std::unique_ptr snapshot = takeSnapshot(thread);
      const BlockingScope blocking(thread);
      snapshot->writeTo(file);
    } catch (const SnapshotError& error) {
      throw ApiError(DEMI_ERROR_SNAPSHOT, fmt::format("Cannot save the snapshot {}: {}", file, error.what()));
    }
  };
  return enterVm(vm, save);
}

demi_error* demi_snapshot_open(const char* path, demi_snapshot** snapshot) try {
  using namespace demi;
  required(snapshot, "snapshot");
  try {
    *snapshot = new demi_snapshot{std::make_shared<SnapshotFile>(&required(path, "path"))};
    return nullptr;
  } catch (const SnapshotError& error) {
    throw ApiError(DEMI_ERROR_SNAPSHOT, fmt::format("Cannot use the snapshot {}: {}", path, error.what()));
  }
} catch (...) {
  return demi::errorFromCaught();
}

void demi_snapshot_close(demi_snapshot* snapshot) { delete snapshot; }
