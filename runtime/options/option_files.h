#pragma once

#include <span>
#include <string>
#include <vector>

namespace demi {

// Replaces each -XX:VMOptionsFile=PATH with the options in that file. The settings in the file of
// -XX:Flags=PATH lack the "-XX:", and go before all other options. Throws BadOption.
std::vector<std::string> expandOptionFiles(std::span<const std::string> options);

}  // namespace demi
