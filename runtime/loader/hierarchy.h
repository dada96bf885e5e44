#pragma once

#include "core/base/function_ref.h"
#include "core/model/class.h"

// The facts about subclasses that the compiler speculates on. Both functions need the hierarchy's lock.
namespace demi {

void addToHierarchy(Class& type);
void removeFromHierarchy(std::span<Class* const> classes, FunctionRef<bool(const Loader*)> isDead);

}  // namespace demi
