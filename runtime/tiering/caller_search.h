#pragma once

#include <cstddef>

namespace demi {

class JavaThread;
struct Class;

// The class of the first method, below the newest `ignored` frames, that is no part of reflection or of a
// method handle. nullptr if there is none.
const Class* findCallerClass(JavaThread& thread, size_t ignored);

}  // namespace demi
