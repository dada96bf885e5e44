#pragma once

#include "runtime/threads/java_thread.h"

namespace demi {

// The JDK's threads that only serve references: the Reference Handler, the Finalizer and cleaners. They have
// nothing to do until a collection has found a reference to process, which most short programs never see. So
// until then they are *dormant*: started in Java's eyes, but without an OS thread.
//
// It has no lock, since only a pause changes what running threads read, and the reverse.
class ServiceThreads : Pinned {
 public:
  // Reference Handler, Finalizer and Common-Cleaner, which -XX:MaxJavaThreads leaves out.
  static constexpr size_t kStartedByJdk = 3;

  explicit ServiceThreads(Vm& vm) : vm_(vm) {}

  static bool includes(const Handle& threadObject);
  // From then on, a new one is not dormant.
  bool areNeeded() const { return areNeeded_; }

  // For the Reference Handler.
  void awaitPendingReferences(JavaThread& current);
  // In a pause that has found such references.
  void wake();

 private:
  Vm& vm_;
  JavaThread* referenceHandler_ = nullptr;  // while it waits
  bool areNeeded_ = false;
};

}  // namespace demi
