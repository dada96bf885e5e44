#include "core/classfile/jasmin.h"

#include "core/classfile/byte_reader.h"
#include "tests/fuzz/targets.h"

namespace demi {

// Mutated text reaches well-formed but unusual bytecode sooner than mutated class files do.
void fuzzJasmin(Bytes input) {
  try {
    for (const AssembledClass& assembled : assembleJasmin(asText(input), "Fuzzed.j")) {
      fuzzClassFile(assembled.file);
    }
  } catch (const AssemblyError&) {
    // refused
  }
}

}  // namespace demi
