#include "gc/service_thread.h"

#include <csignal>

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
  if (pthread_t thread{}; pthread_create(&thread, nullptr, main, argument) == 0) {
    thread_ = thread;
    pthread_setname_np(thread, name);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return thread_.has_value();
}

}  // namespace demi
