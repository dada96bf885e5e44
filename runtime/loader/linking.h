#pragma once

#include <optional>
#include <string_view>

namespace demi {

class JavaThread;
struct Class;

// Makes the loaders of two classes agree on every class in a field or method descriptor. Returns the first on
// which they cannot.
std::optional<std::string_view> constrainLoaders(JavaThread& thread, const Class& user, const Class& provider,
                                                 std::string_view descriptor);

}  // namespace demi
