#pragma once

#include <expected>
#include <memory>
#include <string>

// The *boot snapshot* is that of a VM which has booted and run a little, and from which others start without
// being asked. It is kept in the folder that the config names, or else in memory from a process's second VM
// on.
namespace demi {

class SnapshotFile;
struct VmConfig;

// Makes it if that is due. Otherwise, says why a VM with this config must boot plainly.
std::expected<std::shared_ptr<const SnapshotFile>, std::string> bootSnapshotFor(const VmConfig& config);

}  // namespace demi
