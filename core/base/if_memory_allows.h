#pragma once

#include <new>

namespace demi {

// For work that can be left undone when the system has no memory left, such as asking for a compilation.
template <class Action>
void ifMemoryAllows(const Action& action) {
  try {
    action();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the work is left undone
  }
}

}  // namespace demi
