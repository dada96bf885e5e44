#pragma once

#include <cstdint>

namespace demi {

// What the system can make every running thread of this process do.
enum class Membarrier : uint8_t {
  Data,          // a full fence
  Instructions,  // and forget the instructions that it has fetched
};

// False if the system does not offer it.
bool enableMembarrier(Membarrier kind);
// If `kind` could not be enabled, or a sandbox has refused it since, this has the same effect more slowly.
void runMembarrier(Membarrier kind);

}  // namespace demi
