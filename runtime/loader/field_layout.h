#pragma once

#include "core/model/class.h"
#include "runtime/jdk/well_known.h"

namespace demi {

class Arena;

// Gives the instance fields their offsets, after those of the superclass, and the class its size, its kind
// and its runs of references.
void layOutInstance(Class& type, KnownClass known, Arena& arena);
// Puts the static fields after a java.lang.Class object of `mirrorBaseSize` bytes.
void layOutStatics(Class& type, uint32_t mirrorBaseSize);

}  // namespace demi
