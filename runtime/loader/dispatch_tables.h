#pragma once

#include <vector>

#include "core/base/function_ref.h"
#include "core/model/class.h"

// The tables that make calls and type checks take constant time.
namespace demi {

class Arena;

// Called between the steps of a table that may take long to fill. It may throw.
using BetweenSteps = FunctionRef<void()>;

// The vtable of a class that declares `methods`, which get their dispatchIndex. `draft` needs its name,
// loader, access and superclass; the Class itself is allocated once this has told its size.
std::vector<Method*> buildVtable(const Class& draft, std::span<Method> methods, BetweenSteps betweenSteps);

// `parent` is the nearest supertype that the class shares a display with, or nullptr for Object.
void buildDisplay(Class& type, const Class* parent, bool canBeInDisplay);

// Fills in `interfaces` and the interface slots. Unused slots point to `empty`.
void buildInterfaceTables(Class& type, InterfaceTable* empty, const void* interpreterEntry, Arena& arena,
                          BetweenSteps betweenSteps);

// Among the superinterfaces of `type`, the instance methods with this signature that no other one overrides.
std::vector<Method*> maximallySpecificMethods(const Class& type, std::string_view name,
                                              std::string_view descriptor);

}  // namespace demi
