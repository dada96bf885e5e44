#pragma once

#include <memory>

#include "compiler/foreign_function.h"

namespace demi {

struct Method;

// From now on the native `method` calls `function`, or with nullptr is looked up afresh. Some thread may be
// in the function that it replaces, so each lasts as long as the method's class.
void bindForeignFunction(Method& method, std::unique_ptr<ForeignFunction> function);

ForeignSupport makeForeignSupport();

}  // namespace demi
