#pragma once

#include <optional>
#include <string>
#include <vector>

// The two ways in which arguments are written down outside a shell.
namespace demi {

// An @file. White space separates arguments, # starts a comment, and quotes of either kind keep both in an
// argument. Between quotes a backslash escapes a character or continues the line; else the line ends them.
std::vector<std::string> splitArgumentFile(std::string_view text);

// An environment variable, which has quotes but no escapes or comments. Nothing if a quote is not closed.
std::optional<std::vector<std::string>> splitOptionsVariable(std::string_view text);

}  // namespace demi
