#pragma once

#include <vector>

#include "core/model/class.h"

namespace demi {

class JavaThread;

// The methods that a class must have to implement `interface`. A *functional* interface has just one.
std::vector<Method*> abstractMethodsOf(JavaThread& thread, Class& interface);

}  // namespace demi
