#include "gc/service_thread.h"

#include <csignal>

#include "core/base/bits.h"
#include "core/base/os_memory.h"

namespace demi {

ServiceThread::~ServiceThread() {
  if (thread_) pthread_join(*thread_, nullptr);
}

bool ServiceThread::create(void* (*main)(void*), void* argument, const char* name) {
  // A thread inherits its creator's mask.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  // The default size follows RLIMIT_STACK, which may be tiny, or a large share of RLIMIT_AS.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackSizeToAskFor(kMB));
  if (pthread_t thread{}; pthread_create(&thread, &attributes, main, argument) == 0) {
    thread_ = thread;
    pthread_setname_np(thread, name);
  }
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return thread_.has_value();
}

}  // namespace demi
