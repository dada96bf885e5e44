#pragma once

#include "core/model/handle.h"
#include "runtime/jdk/rows.h"

// The JDK's classes, by their rows in runtime/jdk/.
namespace demi {

class JavaThread;

// Throws NoClassDefFoundError.
Class& loadBootClass(JavaThread& thread, jdk::ClassRow row);
// Loads and initializes it.
Class& initializeBootClass(JavaThread& thread, jdk::ClassRow row);

// False for null. It loads nothing.
bool isInstanceOf(const Handle& object, jdk::ClassRow row);

}  // namespace demi
