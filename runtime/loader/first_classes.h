#pragma once

namespace demi {

class JavaThread;

// Loads all that a new VM needs before it can run a bytecode, collect, or report an error. It runs no Java
// code.
void loadFirstClasses(JavaThread& thread);

}  // namespace demi
