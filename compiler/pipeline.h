#pragma once

namespace demi::ir {

class Compilation;

// Builds the graph and runs the passes of its level, after which it is ready for the back end.
// Throws CompilationTooLarge.
void runPipeline(Compilation& compilation);

}  // namespace demi::ir
