#pragma once

#include <cstdint>

namespace demi {

// What the system can make every running thread of this process do.
enum class Membarrier : uint8_t {
  Data,          // a full fence
  Instructions,  // and forget the instructions that it has fetched
};

// False, with errno set, if the system does not offer it.
bool enableMembarrier(Membarrier kind);
// `kind` has been enabled.
void runMembarrier(Membarrier kind);

}  // namespace demi
