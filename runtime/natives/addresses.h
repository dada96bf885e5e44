#pragma once

#include <cstdint>

// The class library keeps addresses outside the heap in longs.
namespace demi {

template <class T = void>
T* pointerAt(int64_t address) {
  return reinterpret_cast<T*>(address);
}
inline int64_t addressOf(const void* pointer) { return reinterpret_cast<int64_t>(pointer); }

}  // namespace demi
