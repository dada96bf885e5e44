#pragma once

#include <unistd.h>

#include <atomic>
#include <functional>
#include <optional>
#include <thread>

#include "core/base/quota.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"
#include "tests/gc/toy_world.h"

namespace demi {

// A toy heap whose pauses stop a VM's real threads.
class ThreadedWorld final : public ToyWorld {
 public:
  explicit ThreadedWorld(Vm& vm) : ToyWorld(sized(16 * kMB)), vm_(vm) {}

  void stopTheWorld(Thread& current, FunctionRef<void()> pause) override {
    vm_.safepoints().stopTheWorld(&static_cast<JavaThread&>(current), "Collect", pause);
  }
  void visitThreads(FunctionRef<void(Thread&)> visit) override {
    for (JavaThread* paused : vm_.safepoints().pausedThreads()) visit(*paused);
  }
  void visitStack(ExecutionStack& stack, const RootScanner& scan) override {
    for (LockStack::Entry& entry : stack.heldLocks()) scan(entry.object);
  }
  void visitRoots(const RootScanner& scan) override {
    scan(strongRoots);
    vm_.monitors().scanRoots(scan);
  }

 private:
  Vm& vm_;
};

// What ThreadedVm throws, since it has no Java exceptions.
struct ToyException : PendingException {
  ThreadError error;
};

// A VM with threads, monitors and a heap of toy objects, but no Java.
class ThreadedVm final : public Vm, ThreadHost {
 public:
  ThreadedVm() {
    parts_.flags = &world.flags;
    parts_.log = &world.log;
    parts_.heap = &world.heap;
    parts_.nativeMemory = &nativeMemory_;
    parts_.jdk = &jdk_;
    parts_.safepoints = &safepoints_;
    parts_.threads = &threads_;
    parts_.threadHost = this;
    parts_.monitors = &monitors_;
    threadClass_.fields = threadFields_;
    jdk_.record(jdk::kThread, threadClass_);
  }
  ~ThreadedVm() {
    terminate();
    threads_.awaitTermination();
  }

  // A node of the toy world, which also serves as a Thread object.
  Handle newObject(JavaThread& thread) {
    Object* object = thread.buffer.tryAllocate(kNodeSize);
    if (object == nullptr) object = heap().allocate(thread, kNodeSize);
    object->classWord = Object::newClassWord(world.nodeClass.id);
    return {thread, thread.heap.encode(object)};
  }
  // As Thread.interrupt does it. The caller is running, and so keeps the object from moving.
  static void interrupt(JavaThread& current, JavaThread& target) {
    Handle(current, target.threadObject).set(kInterruptedOffset, true);
    target.event.unpark();
  }
  static ThreadStatus statusOf(JavaThread& current, const JavaThread& target) {
    return Handle(current, target.threadObject).get<ThreadStatus>(kStatusOffset);
  }

  ThreadedWorld world{*this};
  std::function<void(JavaThread&)> startedThreadsRun;
  std::atomic<int> departures = 0;
  std::atomic<bool> isCodeForeign = false;

 private:
  static constexpr uint32_t kStatusOffset = kValue;
  static constexpr uint32_t kInterruptedOffset = kValue + 4;

  // As in a class file, the text follows two bytes of length.
  static Utf8 utf8(const char* bytes) { return Utf8(reinterpret_cast<const uint8_t*>(bytes)); }

  void throwError(JavaThread& /*thread*/, ThreadError error) override { throw ToyException{.error = error}; }
  void setPendingOutOfMemory(JavaThread& /*thread*/) noexcept override { DEMI_UNREACHABLE("out of memory"); }
  void run(JavaThread& thread) override { startedThreadsRun(thread); }
  void depart(JavaThread& thread) override {
    thread.enterFromHost();
    ++departures;
    threads_.remove(thread);
  }
  bool isInForeignCode(JavaThread& /*thread*/) override { return isCodeForeign; }

  void unwindThreads() override { threads_.terminateAll(); }
  bool shutDown() override { DEMI_UNREACHABLE("not part of this floor"); }
  void actOnOutOfMemory(JavaThread& /*thread*/, std::string_view /*what*/) override {}
  void exitAndUnwind(JavaThread& /*thread*/, int /*status*/) override {}

  Quota nativeMemory_;
  std::array<Field, 2> threadFields_{
      Field{.nameText = utf8("\0\14threadStatus"), .descriptorText = utf8("\0\1I"), .offset = kStatusOffset},
      Field{.nameText = utf8("\0\13interrupted"),
            .descriptorText = utf8("\0\1Z"),
            .offset = kInterruptedOffset}};
  Class threadClass_{};
  LoadedJdk jdk_{jdk::Version::Jdk17};
  MonitorTable monitors_;
  const uint64_t serial_ = newVmSerial();
  Safepoints safepoints_{*this, serial_};
  ThreadRegistry threads_{*this, serial_};
};

using Signal = std::atomic<bool>;

// For a thread that is blocked or not attached, or that is meant to keep others waiting.
inline void sleepUntil(FunctionRef<bool()> isTrue) {
  while (!isTrue()) usleep(100);
}
inline void sleepUntil(const Signal& signal) {
  sleepUntil([&] { return signal.load(); });
}
// The thread stays running.
inline void pollUntil(JavaThread& thread, FunctionRef<bool()> isTrue) {
  for (; !isTrue(); usleep(100)) thread.poll();
}
inline void pollUntil(JavaThread& thread, const Signal& signal) {
  pollUntil(thread, [&] { return signal.load(); });
}
inline void blockUntil(JavaThread& thread, const Signal& signal) {
  const BlockingScope blocking(thread);
  sleepUntil(signal);
}
// Gives another thread the chance to do what it must not.
inline void linger() { usleep(20'000); }

inline std::optional<ThreadError> errorOf(FunctionRef<void()> action) try {
  action();
  return std::nullopt;
} catch (const ToyException& exception) {
  return exception.error;
}

// An OS thread that attaches, runs `body` and detaches. It has attached once this has been made, and has
// ended once this is gone.
class Actor : Pinned {
 public:
  Actor(ThreadedVm& vm, std::function<void(JavaThread&)> body)
      : osThread_([this, &vm, run = std::move(body)] {
          JavaThread& attached = vm.threads().attach(false);
          attached.threadObject = vm.newObject(attached).ref();
          id = attached.id();
          osThreadId = gettid();
          thread = &attached;
          run(attached);
          vm.threads().remove(attached);
        }) {
    sleepUntil([this] { return thread != nullptr; });
  }

  void join() { osThread_.join(); }

  ThreadId id{};
  int osThreadId = 0;
  std::atomic<JavaThread*> thread = nullptr;  // only until `body` returns

 private:
  std::jthread osThread_;
};

}  // namespace demi
