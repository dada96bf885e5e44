#pragma once

#include <memory>
#include <vector>

#include "core/base/mutex.h"
#include "core/base/quota.h"
#include "runtime/options/address_rule.h"

namespace demi {

// What one VM knows of the network. It is all in this header, so that a build can leave the folder out.
struct NetworkState {
  // An address that a look-up gave for a name which `rule` allows.
  struct Learned {
    const AddressRule* rule;
    IpAddress address;

    bool operator==(const Learned&) const = default;
  };

  Mutex mutex;
  std::vector<Learned> learned;  // the latest is last
  // Counts the look-ups under way. One that nobody waits for any more may outlast the VM.
  std::shared_ptr<Quota> lookUps;
};

}  // namespace demi
