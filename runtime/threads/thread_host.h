#pragma once

#include <cstdint>

namespace demi {

class JavaThread;
struct ExceptionHandler;
struct Method;
enum class CancellationPoint : uint8_t;

// What this floor has reason to throw.
enum class ThreadError : uint8_t {
  Termination,  // the VM is ending, and no Java handler may run
  StackOverflow,
  NotLockOwner,
  Interrupted,
  MappingFault,  // it has touched a part of a mapped file that is gone
};

// What threads need of the floors above them, which can run Java code. All but the last are called on the
// thread itself.
class ThreadHost {
 public:
  // Makes the Java exception pending, and throws PendingException.
  virtual void throwError(JavaThread& thread, ThreadError error) = 0;
  // Makes an OutOfMemoryError pending, for a lack of memory outside the heap.
  virtual void setPendingOutOfMemory(JavaThread& thread) noexcept = 0;

  // Throws PendingException, if the thread's call is being cancelled and this is the place for it.
  virtual void meetCancellation(JavaThread& /*thread*/, CancellationPoint /*point*/) {}
  // Whether a handler of `method` that fits the pending exception is allowed to catch it.
  virtual bool mayCatch(JavaThread& /*thread*/, Method& /*method*/, const ExceptionHandler& /*handler*/) {
    return true;
  }

  // The whole life of a thread that ThreadRegistry::start has started, which is running. If an exception is
  // pending already, the thread only reports it.
  virtual void run(JavaThread& thread) = 0;
  // The OS thread of a host's thread is ending between calls, although the host has not detached it. This
  // ends with ThreadRegistry::remove, and Java code must not be able to hold it up.
  virtual void depart(JavaThread& thread) = 0;

  // Whether the newest frame of a thread that stands still is a call of the host's or a JNI library's C code.
  virtual bool isInForeignCode(JavaThread& thread) = 0;

 protected:
  ~ThreadHost() = default;
};

}  // namespace demi
