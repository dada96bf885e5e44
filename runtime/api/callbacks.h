#pragma once

#include <demi/demi.h>

#include <memory>

namespace demi {

class JavaThread;
struct Method;

using HostData = std::unique_ptr<void, void (*)(void*)>;

// `free` may be null.
inline HostData ownHostData(void* data, void (*free)(void*)) {
  return {data, free != nullptr ? free : +[](void*) {}};
}

// From now on the native `method` calls the host.
void bindCallback(demi_vm& vm, JavaThread& thread, Method& method, demi_callback callback, HostData data);

}  // namespace demi
