#pragma once

#include <string_view>

// Names in the JDK that are no class or member of one, and so have no row.
namespace demi::jdk {

// The descriptors of a Throwable's usual constructors.
inline constexpr std::string_view kWithoutMessage = "()V";
inline constexpr std::string_view kWithMessage = "(Ljava/lang/String;)V";

}  // namespace demi::jdk
