#pragma once

namespace demi {

class JavaThread;
struct Method;

// Makes a native method call the C function at `address`, or with nullptr be looked up afresh.
void bindJniFunction(Method& method, void* address);
// Looks for a native method, by its JNI names, in the libraries of its class's loader. False if it is not
// there.
bool bindFromJniLibraries(JavaThread& thread, Method& method);

}  // namespace demi
