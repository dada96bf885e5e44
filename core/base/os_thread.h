#pragma once

#include <pthread.h>

#include <optional>

#include "core/base/bits.h"
#include "core/base/function_ref.h"
#include "core/base/pinned.h"

namespace demi {

// A thread that the library starts. Nothing else in the library starts one, which
// tools/check_thread_starts.py checks.
//
// The system delivers a signal that is sent to the process to any thread that does not block it. The host's
// signals are meant for the host's threads, so one of ours blocks them all. The exception is a thread that
// runs Java code, which begins with the signal mask of the thread that starts it, as the host's own would.
// It may call the host or a JNI library, which may rely on signals or start a child that inherits the mask;
// and if it touches a mapped file that has shrunk while SIGBUS is blocked, the process dies.
class OsThread : Pinned {
 public:
  struct Description {
    // As debuggers and `top` show it: at most 15 characters, which outlast the thread. Without one, the
    // thread has the name of its starter.
    const char* name = nullptr;
    // What the thread's own frames get. The system's default follows RLIMIT_STACK, which may be tiny, or a
    // large share of RLIMIT_AS.
    size_t stackSize = kMB;
    bool runsJava = false;
  };

  OsThread() = default;
  ~OsThread() { join(); }

  // Runs the member function `kMain` of `owner` on a new thread, unless one has been started already. False,
  // with errno set, if the system refuses. The caller may try again later.
  template <auto kMain, class Owner>
  [[nodiscard]] bool start(Owner& owner, const Description& description) {
    const auto main = [](void* argument) { (static_cast<Owner*>(argument)->*kMain)(); };
    return isStarted() || create(main, &owner, description);
  }
  // From a start until the join.
  bool isStarted() const { return handle_.has_value(); }
  bool isCaller() const { return isStarted() && pthread_equal(*handle_, pthread_self()) != 0; }
  // These two are for one that has been started. The second is the processor time that it has used.
  const char* name() const { return name_; }
  int64_t cpuNanos() const;
  // Waits for the thread, if there is one. Its owner has told it to end.
  void join();
  // Instead of joining, for a thread that nothing can hurry. It must keep its owner alive until it ends.
  void detach();

 private:
  bool create(void (*main)(void*), void* argument, const Description& description);
  static void* run(void* self);

  std::optional<pthread_t> handle_;
  void (*main_)(void*) = nullptr;
  void* argument_ = nullptr;
  const char* name_ = nullptr;
};

// Is given each thread of some part of the library, started or not.
using OsThreadVisitor = FunctionRef<void(const OsThread&)>;

}  // namespace demi
