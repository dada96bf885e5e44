#pragma once

#include <array>
#include <utility>

#include "core/base/mutex.h"
#include "core/model/object.h"
#include "core/model/published.h"

namespace demi {

// The checks that bytecodes make, each of which throws an exception of one class.
enum class FailedCheck : uint8_t {
  NullPointer,
  DivisionByZero,
  ArrayIndex,
  NegativeArraySize,
  ArrayStore,
  Cast,
  Interface,
  Count
};

// The objects that a VM keeps so that it can throw quickly, or at all. Each pointer is to a root.
struct ExceptionCache {
  // An OutOfMemoryError without a stack trace, for when not even an error can be allocated. It is null only
  // early in the boot.
  const Ref* spareError = nullptr;

  // An exception as its constructor leaves it, which later ones are cloned from. Null until the first is
  // thrown.
  std::array<Published<const Ref*>, std::to_underlying(FailedCheck::Count)> prototypes{};

  // An exception that is wrapped at each level of a runaway recursion has tens of thousands of causes, whose
  // traces are all cut off at the same frames. So the last trace that was cut off is kept, weakly, for the
  // next to share.
  const Ref* lastLongTrace = nullptr;
  Mutex lastLongTraceMutex;
};

}  // namespace demi
