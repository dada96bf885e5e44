#pragma once

#include "core/base/bits.h"
#include "core/model/thread.h"

namespace demi {

// With a null object, the offset is the address.
template <class T>
T* unsafeAddress(const Thread& thread, BareRef object, int64_t offset, const NoSafepointScope& /*open*/) {
  const auto base = object == Ref::Null ? 0 : reinterpret_cast<uintptr_t>(thread.heap.decode(object));
  return std::bit_cast<T*>(base + static_cast<uintptr_t>(offset));
}

}  // namespace demi
