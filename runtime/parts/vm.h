#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/check.h"
#include "core/base/pinned.h"
#include "core/model/published.h"

// All of a VM's state is in its *parts*, and this table lists every one. A row gives the part's type and the
// function of Vm that returns it. The types are only named here, so code can use a part only if it may
// include the part's header, which the order of the floors decides.
//
// Some rows are interfaces: a floor that needs something from a higher one declares what it needs, and the
// higher floor implements that. WholeVm, in runtime/vm/, makes and owns all of them. A unit test makes the
// few that its floor uses.
// clang-format off
#define DEMI_VM_PARTS(PART) \
  /* The lower floors, and options/ */ \
  PART(struct, VmConfig,           const, config) \
  PART(struct, Flags,              const, flags) \
  PART(class,  Log,                ,      log) \
  PART(class,  Heap,               ,      heap) \
  PART(class,  HeapHost,           ,      heapHost) \
  PART(class,  CodeCache,          ,      codeCache) \
  PART(class,  RootTable,          ,      globalRoots)   /* strong, and of no thread or loader */ \
  PART(class,  RootTable,          ,      weakRoots)     /* cleared once nothing else keeps the object */ \
  PART(class,  Quota,              ,      nativeMemory)  /* what natives hold outside the heap */ \
  /* jdk/ */ \
  PART(class,  LoadedJdk,          ,      jdk) \
  /* threads/ */ \
  PART(class,  Safepoints,         ,      safepoints) \
  PART(class,  ThreadRegistry,     ,      threads) \
  PART(class,  ThreadHost,         ,      threadHost) \
  PART(class,  MonitorTable,       ,      monitors) \
  /* objects/ */ \
  PART(class,  StringTable,        ,      strings) \
  PART(struct, ExceptionCache,     ,      exceptionCache) \
  PART(class,  ClassSource,        ,      classSource) \
  PART(class,  Executor,           ,      executor) \
  /* thread_protocol/ */ \
  PART(class,  ThreadProtocol,     ,      threadProtocol) \
  PART(class,  ServiceThreads,     ,      serviceThreads) \
  /* loader/ */ \
  PART(class,  ClassRegistry,      ,      classes) \
  PART(class,  CastMessages,       ,      castMessages) \
  PART(class,  DependentCode,      ,      dependentCode) \
  PART(class,  NativeBinder,       ,      nativeBinder) \
  /* invoke/ */ \
  PART(struct, LinkingState,       ,      linkingState) \
  /* interpreter/ */ \
  PART(class,  HotCodeListener,    ,      hotCodeListener) \
  /* tiering/ */ \
  PART(class,  Tiering,            ,      tiering) \
  /* natives/ */ \
  PART(class,  HostResources,      ,      hostResources) \
  PART(class,  NativeBlocks,       ,      nativeBlocks) \
  PART(class,  ReadablePaths,      ,      readablePaths) \
  PART(struct, NetworkState,       ,      networkState) \
  PART(struct, ProcessTable,       ,      processTable) \
  PART(struct, PropertySources,    ,      propertySources) \
  PART(struct, Fdlibm,             ,      fdlibm) \
  PART(struct, SignalActions,      ,      signalActions) \
  PART(struct, ManagementState,    ,      managementState) \
  PART(struct, ForeignState,       ,      foreignState) \
  /* jni/ */ \
  PART(struct, JniState,           ,      jni) \
  /* snapshot/ */ \
  PART(struct, FirstStreams,       ,      firstStreams) \
  /* vm/ */ \
  PART(class,  OutOfMemoryActions, ,      outOfMemory)
// clang-format on

namespace demi {

class JavaThread;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types
#define DEMI_DECLARE_PART(keyword, Type, qualifier, name) keyword Type;
#define DEMI_PART_GETTER(keyword, Type, qualifier, name) \
  qualifier Type& name() const {                         \
    DEMI_ASSERT(parts_.name != nullptr);                 \
    return *parts_.name;                                 \
  }
#define DEMI_PART_ADDRESS(keyword, Type, qualifier, name) qualifier Type* name = nullptr;
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTNEXTLINE(cppcoreguidelines-virtual-class-destructor): it overlooks that the class is final
DEMI_VM_PARTS(DEMI_DECLARE_PART)

// One virtual machine, as every floor sees it: where its parts are, and how far its life has come. A process
// may have any number.
class Vm : Pinned {
 public:
  enum class Ending : uint8_t { None, Exit, Deadline, Termination, NoMemory };

  DEMI_VM_PARTS(DEMI_PART_GETTER)

  bool isBooted() const { return booted_.get(); }
  Ending ending() const { return ending_.get(); }
  bool isTerminating() const { return ending() != Ending::None; }
  // What halt was given, or 0.
  int exitStatus() const { return exitStatus_.get(); }

  // Detaches the calling thread, waits for the other non-daemon threads, runs the shutdown hooks and prints
  // the reports. False if the VM ended in another way first.
  virtual bool shutDown() = 0;
  // Runtime.halt: prints the reports, and unwinds every thread without running Java code.
  [[noreturn]] void halt(JavaThread& thread, int status) {
    exitAndUnwind(thread, status);
    DEMI_UNREACHABLE("a halted thread went on");
  }
  // From any thread: makes every Java thread unwind at its next poll. The first reason given is the one kept.
  void terminate(Ending reason = Ending::Termination) {
    ending_.setOnce(reason);
    unwindThreads();
  }
  // Does what -XX:+ExitOnOutOfMemoryError and its relatives ask for, before an OutOfMemoryError with the
  // message `what` is thrown. It may reach a safepoint, and does not return if the VM is to end.
  virtual void actOnOutOfMemory(JavaThread& thread, std::string_view what) = 0;
  // Does what -XX:SaveSnapshot asks for, once. It may reach a safepoint.
  virtual void saveSnapshotIfAsked(JavaThread& /*thread*/) {}
  // A main method that has thrown leaves an older snapshot as it is.
  virtual void noteEndOfMain(bool /*hasReturned*/) {}

 protected:
  struct PartAddresses {
    DEMI_VM_PARTS(DEMI_PART_ADDRESS)
  };

  Vm() = default;
  ~Vm() = default;

  // Ends by throwing PendingException.
  virtual void exitAndUnwind(JavaThread& thread, int status) = 0;
  virtual void unwindThreads() = 0;

  PartAddresses parts_;
  Published<bool> booted_;
  Published<int> exitStatus_;

 private:
  Published<Ending> ending_;
};

#undef DEMI_DECLARE_PART
#undef DEMI_PART_GETTER
#undef DEMI_PART_ADDRESS

}  // namespace demi
