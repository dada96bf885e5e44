#pragma once

#include <optional>
#include <string_view>

namespace demi {

class JavaThread;
struct Loader;

// Makes two loaders agree on every class in a field or method descriptor. Returns the first on which they
// cannot.
std::optional<std::string_view> constrainLoaders(JavaThread& thread, Loader& a, Loader& b,
                                                 std::string_view descriptor);

}  // namespace demi
