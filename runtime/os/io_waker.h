#pragma once

#include "core/base/mutex.h"
#include "core/model/published.h"

namespace demi {

// Gets one thread out of a wait for I/O. A wake-up is a flag, which stays set until the thread takes it. A
// thread that expects to wait long attaches an eventfd and polls that too; any other looks at the flag often.
class IoWaker : Pinned {
 public:
  // From any thread.
  void wake();

  bool isWoken() const { return isWoken_.get(); }
  // Whether there was a wake-up.
  bool take();

  // The thread looks at the flag after attaching, and detaches before it closes the descriptor.
  void attach(int eventDescriptor);
  void detach() { attach(-1); }

 private:
  Mutex mutex_;
  int descriptor_ = -1;
  Published<bool> isWoken_;
};

}  // namespace demi
