#include "runtime/launcher/argument_text.h"

#include <algorithm>

namespace demi {
namespace {

constexpr std::string_view kArgumentSeparators = " \t\n\r\f";
constexpr std::string_view kLineEnds = "\n\r";

void dropUpTo(std::string_view& text, size_t position) {
  text.remove_prefix(std::min(position, text.size()));
}

char takeCharacter(std::string_view& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

bool isQuote(char character) { return character == '"' || character == '\''; }

// Returns whether there is another argument.
bool skipSeparators(std::string_view& text) {
  dropUpTo(text, text.find_first_not_of(kArgumentSeparators));
  return !text.empty();
}

char unescaped(char letter) {
  switch (letter) {
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'f': return '\f';
    default: return letter;
  }
}

void takeQuotedInFile(std::string_view& text, char quote, std::string& argument) {
  while (!text.empty() && !kLineEnds.contains(text.front())) {
    const char next = takeCharacter(text);
    if (next == quote) return;
    if (next != '\\') {
      argument += next;
    } else if (text.empty() || kLineEnds.contains(text.front())) {
      skipSeparators(text);
    } else {
      argument += unescaped(takeCharacter(text));
    }
  }
}

}  // namespace

std::vector<std::string> splitArgumentFile(std::string_view text) {
  std::vector<std::string> arguments;
  while (skipSeparators(text)) {
    if (text.front() == '#') {
      dropUpTo(text, text.find_first_of(kLineEnds));
      continue;
    }
    std::string& argument = arguments.emplace_back();
    while (!text.empty() && text.front() != '#' && !kArgumentSeparators.contains(text.front())) {
      const char next = takeCharacter(text);
      if (isQuote(next)) {
        takeQuotedInFile(text, next, argument);
      } else {
        argument += next;
      }
    }
  }
  return arguments;
}

std::optional<std::vector<std::string>> splitOptionsVariable(std::string_view text) {
  std::vector<std::string> arguments;
  while (skipSeparators(text)) {
    std::string& argument = arguments.emplace_back();
    while (!text.empty() && !kArgumentSeparators.contains(text.front())) {
      const char next = takeCharacter(text);
      if (!isQuote(next)) {
        argument += next;
        continue;
      }
      const size_t end = text.find(next);
      if (end == std::string_view::npos) return std::nullopt;
      argument += text.substr(0, end);
      text.remove_prefix(end + 1);
    }
  }
  return arguments;
}

}  // namespace demi
