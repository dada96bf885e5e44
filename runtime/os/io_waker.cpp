#include "runtime/os/io_waker.h"

#include <sys/eventfd.h>

namespace demi {

void IoWaker::wake() {
  const Lock lock(mutex_);
  isWoken_.set(true);
  if (descriptor_ >= 0) eventfd_write(descriptor_, 1);
}

bool IoWaker::take() {
  if (!isWoken()) return false;
  const Lock lock(mutex_);
  isWoken_.set(false);
  return true;
}

void IoWaker::attach(int eventDescriptor) {
  const Lock lock(mutex_);
  descriptor_ = eventDescriptor;
}

}  // namespace demi
