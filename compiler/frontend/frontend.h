#pragma once

namespace demi::ir {

class Compilation;

// Fills the graph from the method's bytecode or, at level 0, with the wrapper of a native method.
// Throws CompilationTooLarge.
void buildGraph(Compilation& compilation);

}  // namespace demi::ir
