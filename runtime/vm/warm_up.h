#pragma once

#include <memory>

#include "runtime/snapshot/snapshot_file.h"

namespace demi {

struct VmConfig;

enum class WarmUp : uint8_t {
  Brief,     // for a snapshot that lasts as long as its process
  Thorough,  // it also compiles what has run often, and loads the classes on the JDK's list
};

// Boots a VM of its own on the JDK of `config`, without grants, and saves that. Throws VmError.
std::unique_ptr<TakenSnapshot> takeBootSnapshot(const VmConfig& config, WarmUp warmUp);

}  // namespace demi
