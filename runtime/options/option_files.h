#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace demi {

// White space separates words, except between quotes. If there are comments, a word that starts with # begins
// one. Throws BadOption for a quote that is not closed.
std::vector<std::string> splitOptionWords(std::string_view text, bool hasComments);

// Replaces each -XX:VMOptionsFile=PATH with the options in that file. The settings in the file of
// -XX:Flags=PATH lack the "-XX:", and go before all other options. Throws BadOption.
std::vector<std::string> expandOptionFiles(std::span<const std::string> options);

}  // namespace demi
