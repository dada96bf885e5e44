#pragma once

#include <pthread.h>

#include <cstdint>

#include "core/base/clock.h"
#include "core/base/pinned.h"

// Every file reaches these through the model's headers, and <mutex> alone would double its compile time.
namespace demi {

class Mutex : Pinned {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  bool tryLock() { return pthread_mutex_trylock(&mutex_) == 0; }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  friend class Condition;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class Lock : Pinned {
 public:
  explicit Lock(Mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
  ~Lock() { mutex_.unlock(); }

 private:
  friend class Condition;
  Mutex& mutex_;
};

class Condition : Pinned {
 public:
  // False once the deadline has passed. May wake for no reason.
  bool wait(Lock& lock, int64_t deadline = kNoDeadline);
  void notifyOne() { pthread_cond_signal(&condition_); }
  void notifyAll() { pthread_cond_broadcast(&condition_); }

 private:
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace demi
