#pragma once

#include <cstdint>

#include "core/base/function_ref.h"
#include "core/base/pinned.h"
#include "core/model/published.h"

namespace demi {

class ClassRegistry;
class Heap;
class JavaThread;
class Log;
class MonitorTable;
class Quota;
class RootTable;
class StringTable;
class ThreadRegistry;
class Tiering;
class WellKnown;
struct Flags;
struct VmConfig;

// One virtual machine, which owns all of its state. A process may have any number.
class Vm : Pinned {
 public:
  // Runs no Java code yet. Throws VmError.
  explicit Vm(VmConfig config);
  // Terminates the threads that are left, and waits for them. The caller is idle, or not attached.
  ~Vm();

  // Attaches the calling thread as "main", and runs the class library's three boot phases. Throws VmError.
  JavaThread& boot();
  // Detaches the calling thread, waits for the other non-daemon threads, runs the shutdown hooks and prints
  // the reports. False if the VM ended in another way first.
  bool shutDown();
  // Runtime.halt: prints the reports, and unwinds every thread without running Java code.
  [[noreturn]] void halt(JavaThread& thread, int status);

  // From any thread: makes every Java thread unwind at its next poll. The first reason given is the one kept.
  enum class Ending : uint8_t { None, Exit, Deadline, Termination, NoMemory };
  void terminate(Ending reason = Ending::Termination);
  Ending ending() const { return ending_.get(); }

  bool isBooted() const { return booted_.get(); }
  bool isTerminating() const { return ending() != Ending::None; }
  // What halt was given, or 0.
  int exitStatus() const { return exitStatus_.get(); }

  const VmConfig& config() const;
  const Flags& flags() const;
  Log& log() const;
  Heap& heap() const { return *heap_; }
  WellKnown& wellKnown() const { return *wellKnown_; }
  Tiering& tiering() const { return *tiering_; }
  ThreadRegistry& threads() const { return *threads_; }
  ClassRegistry& classes() const;
  MonitorTable& monitors() const;
  StringTable& strings() const;
  // Strong roots that belong to no thread and no loader.
  RootTable& globalRoots() const;
  // Roots that the collector sets to null once nothing else keeps their object alive.
  RootTable& weakRoots() const;
  // The bytes that Java code holds outside the heap, other than metadata and code. It has a limit only with
  // -XX:+LimitNativeMemory.
  Quota& nativeMemory() const;

  // This VM's one T, for state that only a few natives share. It is made on first use, by a constructor that
  // takes nothing or the Vm, and reaches no safepoint, and destroyed after the last thread has ended.
  template <class T>
  T& local() {
    const LocalDeleter destroy = [](void* value) { delete static_cast<T*>(value); };
    const auto create = [&]() -> void* {
      if constexpr (requires { T(*this); }) {
        return new T(*this);
      } else {
        return new T();
      }
    };
    return *static_cast<T*>(findLocal(&kLocalKey<T>, create, destroy));
  }

 private:
  struct Parts;
  using LocalDeleter = void (*)(void*);
  template <class T>
  static constexpr char kLocalKey = 0;

  void* findLocal(const void* key, FunctionRef<void*()> create, LocalDeleter destroy);
  // False if another thread has done so.
  bool printReports(JavaThread& thread);
  [[noreturn]] void awaitEnding(JavaThread& thread) const;

  Parts* parts_ = nullptr;
  // The parts that hot paths reach.
  Heap* heap_ = nullptr;
  WellKnown* wellKnown_ = nullptr;
  Tiering* tiering_ = nullptr;
  ThreadRegistry* threads_ = nullptr;
  Published<bool> booted_;
  Published<Ending> ending_;
  Published<int> exitStatus_;
};

}  // namespace demi
