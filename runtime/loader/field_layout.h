#pragma once

#include "core/model/class.h"
#include "runtime/jdk/row_types.h"

namespace demi {

class Arena;

// Gives the instance fields their offsets, after those of the superclass, and the class its size, its kind
// and its runs of references. `row` is for a class of the JDK that the VM knows.
void layOutInstance(Class& type, std::optional<jdk::ClassRow> row, Arena& arena);
// Puts the static fields after a java.lang.Class object of `mirrorBaseSize` bytes.
void layOutStatics(Class& type, uint32_t mirrorBaseSize);

}  // namespace demi
