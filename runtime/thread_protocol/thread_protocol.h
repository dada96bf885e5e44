#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/thread_protocol/undertaker.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;

// What the JDK's java.lang.Thread expects of a VM: ties each JavaThread to its Thread object, and calls the
// Java code with which a thread begins and ends.
//
// A Thread object is *alive* while its field `eetop` points to its JavaThread. A thread of the host's is
// *idle* between its calls into the VM.
class ThreadProtocol : Pinned {
 public:
  explicit ThreadProtocol(Vm& vm) : vm_(vm), undertaker_(vm) {}

  // Early in the boot: makes the thread groups "system" and "main", and the calling thread's object.
  void createMainThread(JavaThread& thread);
  // Gives an attached thread its Thread object, in `group`, or else in the main group.
  void createThreadObject(JavaThread& thread, std::string_view name, const Handle& group = {});
  Handle systemGroup(JavaThread& current) const;
  // Makes the calling thread, which is not attached, an idle daemon of a booted VM. nullptr if the VM has no
  // room for it or has ended.
  JavaThread* attachHostThread();
  // Ends the calling thread, which has attached and is running: reports its pending exception, if any, wakes
  // its joiners and deletes it.
  void detach(JavaThread& thread);
  // The same for one that is idle.
  void detachIdle(JavaThread& thread);

  // Thread.start0. Throws OutOfMemoryError if the system or -XX:MaxJavaThreads refuses.
  void start(JavaThread& current, const Handle& threadObject);
  // Starts a daemon of the VM's own, which -XX:MaxJavaThreads leaves out. Its `work` begins by calling
  // createThreadObject, so that it inherits nothing from its starter. Throws OutOfMemoryError.
  void startOwn(JavaThread& current, void (*work)(JavaThread&));
  // The whole life of a thread that the VM has started: calls Thread.run, and then ends the Thread object.
  void run(JavaThread& thread);
  // Deletes the calling thread, which is idle and whose OS thread is ending. Unlike detach(), it leaves the
  // Java code to another thread, so that no guest can hold it up.
  void depart(JavaThread& thread);

  // Runs `action` if the thread is alive, and keeps it so meanwhile. The action is short, and runs in a
  // NoSafepointScope.
  void ifAlive(const Handle& threadObject, FunctionRef<void(JavaThread&)> action);
  // For a request to the thread. Nothing unless it is alive.
  std::optional<ThreadId> idOf(const Handle& threadObject);
  // Wakes a thread from sleep, wait and park. Java has set its flag already.
  void interrupt(const Handle& threadObject);
  // Without those whose constructor has yet to give them an id.
  std::vector<Handle> liveThreadObjects(JavaThread& current);
  // Since 21, Java takes ids for threads from this word, which it updates atomically.
  int64_t* nextThreadId() { return &nextThreadId_; }

  // For a snapshot: what it keeps besides the threads. Each of those is then given back its Thread object,
  // and counts towards -XX:MaxJavaThreads if it did.
  void save(SnapshotWriter& out) const;
  void restore(SnapshotReader& in);
  void adoptSaved(JavaThread& thread, const Handle& threadObject);

 private:
  bool tryStart(JavaThread& current, const Handle& threadObject);
  void endThreadObject(JavaThread& thread);
  void markDead(JavaThread& thread);
  void setThreadObject(JavaThread& thread, BareRef object);

  Vm& vm_;
  Undertaker undertaker_;
  int64_t nextThreadId_ = 4;        // the first thread gives itself 1 or 3
  const Ref* mainGroup_ = nullptr;  // a global root
  // Guards each Thread object's `eetop`, each JavaThread's `threadObject` against other threads, and what
  // follows. It is taken before that of ThreadRegistry.
  NoSafepointMutex mutex_;
  int64_t countedThreads_ = 0;  // towards -XX:MaxJavaThreads
  // The JDK's threads that wait for processes, and are not among those.
  std::vector<JavaThread*> freeReapers_;
  size_t serviceThreadsEver_ = 0;
  bool hasTimer_ = false;  // for virtual threads, which is not among those either
};

// Hands the thread's pending exception, if it has one, to its uncaught-exception handler. If that
// throws, a line on Java's standard error says so.
void reportUncaught(JavaThread& thread);

}  // namespace demi
