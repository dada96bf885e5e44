#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "core/base/mutex.h"
#include "core/model/published.h"
#include "runtime/os/bare_library.h"

namespace demi {

// StrictMath must match the library fdlibm to the bit, which no C library does. The JDK's libjava.so has it
// as stateless functions that ignore their JNIEnv, so a VM borrows each at its first call. Nothing else comes
// from there. The dynamic linker would bring HotSpot's libjvm.so along, which JNI libraries would then take
// for their VM, so the file is mapped without it.
struct Fdlibm {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"sin", "cos", "tan", "asin", "acos", "atan", "log", "log10", "sinh",
                                       "cosh", "tanh", "expm1", "log1p", "atan2", "IEEEremainder"});

  // Fails to compile for any other name.
  static consteval size_t indexOf(std::string_view name) {
    size_t index = 0;
    while (kNames.at(index) != name) ++index;
    return index;
  }

  Mutex mutex;  // for `library`
  std::unique_ptr<BareLibrary> library;
  std::array<Published<void*>, kNames.size()> functions;  // null until first called
};

}  // namespace demi
