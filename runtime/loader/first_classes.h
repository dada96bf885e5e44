#pragma once

namespace demi {

class Vm;
class JavaThread;

// Loads all that a new VM needs before it can run a bytecode, collect, or report an error. It runs no Java
// code.
void loadFirstClasses(JavaThread& thread);

// Tells the collector where the fields of java.lang.ref.Reference lie.
void describeReferences(Vm& vm);

}  // namespace demi
