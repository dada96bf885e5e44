#pragma once

#include "core/model/class.h"

// The facts about subclasses that the compiler speculates on. Both functions need the hierarchy's lock.
namespace demi {

void addToHierarchy(Class& type);
// Their groups are marked as unloaded.
void removeFromHierarchy(std::span<Class* const> classes);

}  // namespace demi
