#include "runtime/vm/boot.h"

#include "core/base/os_memory.h"
#include "gc/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/loader/class_definition.h"
#include "runtime/loader/saved_modules.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {
namespace {

Class& initializeBootClass(JavaThread& thread, std::string_view name) {
  Class& type = loadBootClass(thread, name);
  initializeClass(thread, type);
  return type;
}

template <class T>
void setStatic(JavaThread& thread, const Class& type, std::string_view name, T value) {
  mirrorOf(thread, type).set(jdkFieldOffset(type, name), value);
}

// All that the VM needs before it can run a bytecode, collect, or report an error.
void loadEssentials(JavaThread& thread) {
  defineFirstClasses(thread);
  const WellKnown& known = thread.vm.wellKnown();
  for (const KnownClass type :
       {KnownClass::String, KnownClass::Reference, KnownClass::Thread, KnownClass::Module}) {
    loadBootClass(thread, WellKnown::nameOf(type));
  }
  const Class& soft = loadBootClass(thread, WellKnown::nameOf(KnownClass::SoftReference));
  thread.vm.heap().setReferenceLayout({.referent = known[KnownField::ReferenceReferent],
                                       .next = known[KnownField::ReferenceNext],
                                       .discovered = known[KnownField::ReferenceDiscovered],
                                       .softReference = &soft,
                                       .softClock = jdkFieldOffset(soft, "clock"),
                                       .softTimestamp = jdkFieldOffset(soft, "timestamp")});
  prepareErrors(thread);
}

void describeMachine(JavaThread& thread) {
  const Class& constants = initializeBootClass(thread, "jdk/internal/misc/UnsafeConstants");
  setStatic(thread, constants, "ADDRESS_SIZE0", int32_t{sizeof(void*)});
  setStatic(thread, constants, "PAGE_SIZE", static_cast<int32_t>(pageSize()));
  setStatic(thread, constants, "BIG_ENDIAN", false);
  setStatic(thread, constants, "UNALIGNED_ACCESS", true);
  setStatic(thread, constants, "DATA_CACHE_LINE_FLUSH_SIZE", int32_t{0});
}

void runPhases(JavaThread& thread) {
  loadEssentials(thread);
  describeMachine(thread);
  for (const char* name : {"java/lang/String", "java/lang/System", "java/lang/Class"})
    initializeBootClass(thread, name);
  thread.vm.threadProtocol().createMainThread(thread);
  for (const char* name : {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"}) {
    initializeBootClass(thread, name);
  }
  callStatic(thread, "java/lang/System", "initPhase1", "()V");
  for (const KnownClass error : {KnownClass::OutOfMemoryError, KnownClass::StackOverflowError}) {
    initializeClass(thread, thread.vm.wellKnown()[error]);
  }
  restoreSavedModules(thread);
  if (callStatic<int32_t>(thread, "java/lang/System", "initPhase2", "(ZZ)I", false, false) != 0)
    throw VmError("The module system could not start, and has written why to System.out");
  callStatic(thread, "java/lang/System", "initPhase3", "()V");
}

// Without running Java code, which may be what is broken.
std::string describeThrowable(JavaThread& thread, Handle throwable) {
  constexpr int kMostCauses = 8;
  std::string text;
  for (int depth = 0; throwable && depth < kMostCauses; ++depth) {
    text += (depth == 0 ? "" : "\nCaused by: ") + throwable.type().javaName();
    if (const auto message = getField<Handle>(throwable, "detailMessage"))
      text += ": " + toUtf8(thread, message);
    const auto cause = getField<Handle>(throwable, "cause");
    throwable = cause == throwable ? Handle{} : cause;
  }
  return text;
}

}  // namespace

void bootClassLibrary(JavaThread& thread) {
  try {
    runPhases(thread);
  } catch (const PendingException&) {
    const Handle error(thread, std::exchange(thread.pendingException, Ref::Null));
    throw VmError(thread.isTerminating() ? "The VM was terminated" : describeThrowable(thread, error));
  }
}

}  // namespace demi
