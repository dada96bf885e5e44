#pragma once

#include "core/model/handle.h"
#include "runtime/natives/management/memory_watch.h"

// Between MemoryWatch's figures and the JDK's objects for them.
namespace demi {

class JavaThread;

size_t poolCount(Vm& vm);
// A java.lang.management.MemoryUsage.
Handle newPoolUsage(JavaThread& thread, size_t pool, SpaceSize size);
// Where `bean` is in one of the arrays that MemoryImpl keeps of all pools and all managers.
size_t placeOfBean(JavaThread& thread, const Handle& beans, const Handle& bean);

// These two call the listeners.
void announce(JavaThread& thread, const MemoryWatch::Collection& collection);
void announce(JavaThread& thread, const MemoryWatch::ThresholdNews& news);
// Starts the thread that calls those, unless it is there. Throws OutOfMemoryError.
void requireNotifier(JavaThread& thread);

}  // namespace demi
