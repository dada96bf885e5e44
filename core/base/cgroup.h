#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace demi {

// What Linux's control groups allow a process, which is how a container is limited.
struct CgroupLimits {
  static constexpr size_t kNone = SIZE_MAX;

  size_t memoryBytes = kNone;
  size_t processors = kNone;  // its quota of processor time, rounded up
};

// The tightest limits of a process's group and of that group's ancestors, in either version of cgroups. What
// is missing or cannot be understood is no limit.
CgroupLimits readCgroupLimits(const std::string& processFolder = "/proc/self");

}  // namespace demi
