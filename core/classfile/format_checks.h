#pragma once

#include "core/classfile/class_file.h"

namespace demi {

// The format checks of JVMS 4.8 that finding a file's outline has not made. `body` is the file from its count
// of fields on. Throws BadClassFile.
void checkFormat(const ClassFile& file, Bytes body);

}  // namespace demi
