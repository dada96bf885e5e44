#include "runtime/tiering/return_addresses.h"

namespace demi {

void ReturnAddresses::redirect(const void** slot, Redirection redirection) {
  const Lock lock(mutex_);
  redirections_[slot] = redirection;
  *slot = stubs_.deoptimizeOnReturn;
}

ReturnAddresses::Redirection ReturnAddresses::find(const void** slot) const {
  const Lock lock(mutex_);
  return redirections_.at(slot);
}

void ReturnAddresses::forget(const void** slot) {
  const Lock lock(mutex_);
  redirections_.erase(slot);
}

}  // namespace demi
