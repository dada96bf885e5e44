#pragma once

#include "core/model/handle.h"
#include "runtime/threads/safepoint_state.h"

// Thread.stop, suspend and resume. The caller leaves a *demand* with its target, by a request. The target
// meets it in JavaThread::meetDemands, which is called only where Java code could throw or wait anyway: on
// entry to a method, at a turn of a loop, and after a native method. So it holds no lock of the VM's there
// that Java code could not hold up already.
//
// A target that has ended is left alone.
namespace demi {

class JavaThread;

// Also interrupts the target, to end any sleep or wait.
void demandStop(JavaThread& current, ThreadId target, const Handle& throwable);
// Returns once the target has stood still, or is waiting for something else.
void demandSuspension(JavaThread& current, ThreadId target);
void endSuspension(JavaThread& current, ThreadId target);
// For a thread that has finished its work, so that nothing cuts its tidying up short.
void refuseDemands(JavaThread& thread);

}  // namespace demi
