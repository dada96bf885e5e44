#pragma once

#include <array>

#include "compiler/runtime_entries.h"

namespace demi {

// The functions behind DEMI_RUNTIME_ENTRIES, in its order.
std::array<const void*, kRuntimeEntries.size()> runtimeEntryFunctions();

}  // namespace demi
