#pragma once

#include <pthread.h>

#include <optional>

#include "core/base/pinned.h"

namespace demi {

// A thread of the VM's own. It runs no Java code, and takes none of the host's signals.
class ServiceThread : Pinned {
 public:
  ServiceThread() = default;
  // Waits for the thread, which its owner has told to end.
  ~ServiceThread();

  // Runs owner.serve(), unless it already does. False if the system refuses.
  template <class Owner>
  bool start(Owner& owner, const char* name) {
    const auto main = [](void* argument) -> void* {
      static_cast<Owner*>(argument)->serve();
      return nullptr;
    };
    return thread_ || create(main, &owner, name);
  }

 private:
  bool create(void* (*main)(void*), void* argument, const char* name);

  std::optional<pthread_t> thread_;
};

}  // namespace demi
