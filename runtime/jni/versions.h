#pragma once

#include <jni.h>

#include <algorithm>
#include <array>
#include <cstdint>

// The versions of JNI. A VM has those of its JDK, whichever jni.h Demi was compiled against.
namespace demi {

constexpr jint jniVersionOfJava(uint16_t release) { return release << 16; }

// Not every release of Java brings one.
inline constexpr std::array kJniVersions{JNI_VERSION_1_1,      JNI_VERSION_1_2,      JNI_VERSION_1_4,
                                         JNI_VERSION_1_6,      JNI_VERSION_1_8,      jniVersionOfJava(9),
                                         jniVersionOfJava(10), jniVersionOfJava(19), jniVersionOfJava(20),
                                         jniVersionOfJava(21), jniVersionOfJava(24)};

constexpr jint newestJniVersion(uint16_t release) {
  return *std::prev(std::ranges::upper_bound(kJniVersions, jniVersionOfJava(release)));
}

constexpr bool isSupportedJniVersion(jint version, uint16_t release) {
  return std::ranges::binary_search(kJniVersions, version) && version <= newestJniVersion(release);
}

// For creating a VM or attaching to one, whose arguments had other structures in the first version.
constexpr bool isInvocationVersion(jint version, uint16_t release) {
  return version != JNI_VERSION_1_1 && isSupportedJniVersion(version, release);
}

}  // namespace demi
