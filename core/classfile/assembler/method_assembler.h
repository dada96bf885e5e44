#pragma once

#include "core/classfile/assembler/scanner.h"
#include "core/classfile/class_writer.h"

namespace demi::assembler {

// From after ".method" to after ".end method".
void assembleMethod(Scanner& in, ClassWriter& writer);

}  // namespace demi::assembler
