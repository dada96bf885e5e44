#pragma once

#include <string>
#include <string_view>

namespace demi {

// Decodes text that comes from outside, such as a file's name, as new String(bytes, UTF_8) would. Whatever is
// not standard UTF-8 becomes U+FFFD, so that no second spelling of '/', '.' or NUL gets through.
std::u16string decodeUtf8(std::string_view bytes);

}  // namespace demi
