#pragma once

#include <netdb.h>

#include <array>
#include <memory>
#include <string>

#include "core/base/mutex.h"
#include "core/base/os_thread.h"
#include "core/base/quota.h"
#include "runtime/natives/net/socket_address.h"

namespace demi {

class Parker;

// One question to the C library's resolver. That may wait for a name server for half a minute, and cannot be
// called back. So it is asked on a thread of its own, which the Java thread can abandon. The look-up then
// ends by itself, perhaps after the VM has.
class LookUp : Pinned {
 public:
  // These two return once there is an answer, or the thread is interrupted. `family` may be AF_UNSPEC.
  static std::shared_ptr<const LookUp> ofName(JavaThread& thread, std::string name, int family);
  static std::shared_ptr<const LookUp> ofAddress(JavaThread& thread, const SocketAddress& address);

  ~LookUp();

  // Why there is no answer, or nullptr.
  const char* failure() const { return failure_; }
  const addrinfo* addresses() const { return addresses_; }
  const char* hostName() const { return hostName_.data(); }

 private:
  static std::shared_ptr<const LookUp> run(JavaThread& thread, const std::shared_ptr<LookUp>& lookUp);
  void ask();
  bool isAnswered();
  void stopWaiting();

  // The question is a name, or else an address.
  std::string name_;
  int family_ = AF_UNSPEC;
  SocketAddress address_;

  int status_ = 0;
  addrinfo* addresses_ = nullptr;
  std::array<char, NI_MAXHOST> hostName_{};
  const char* failure_ = nullptr;

  OsThread thread_;
  std::shared_ptr<LookUp> self_;  // for as long as the thread runs
  std::shared_ptr<Quota> quota_;  // once it has been charged
  Mutex mutex_;
  Parker* waiter_ = nullptr;  // until there is an answer, or nobody wants it
};

}  // namespace demi
