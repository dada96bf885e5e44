#pragma once

#include "runtime/jdk/row_types.h"
#include "runtime/options/java_home.h"

namespace demi::test {

// Of the JDK that the tests run on: the one that JAVA_HOME names, or else the build's.
inline jdk::Version installedVersion() {
  static const auto kVersion = static_cast<jdk::Version>(findJdk().release);
  return kVersion;
}

}  // namespace demi::test
