#include "runtime/tiering/compile_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/classfile/modified_utf8.h"
#include "core/model/class.h"

namespace demi {
namespace {

// `quiet` silences HotSpot's echo of each command. There is none here, but command lines often have it.
constexpr std::array<std::string_view, 5> kCommandNames{"exclude", "compileonly", "dontinline", "print",
                                                        "quiet"};

std::string_view withoutWildcards(std::string_view pattern) {
  if (pattern.starts_with('*')) pattern.remove_prefix(1);
  if (pattern.ends_with('*')) pattern.remove_suffix(1);
  return pattern;
}

bool matchesWildcards(std::string_view pattern, std::string_view name) {
  const std::string_view text = withoutWildcards(pattern);
  if (pattern.starts_with('*')) return pattern.ends_with('*') ? name.contains(text) : name.ends_with(text);
  return pattern.ends_with('*') ? name.starts_with(text) : name == text;
}

}  // namespace

CompileCommands::CompileCommands(std::string_view lines) {
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    commands_.push_back(parse(line));
  }
}

CompileCommands::Rule CompileCommands::parse(std::string_view line) {
  const auto refuse = [line](std::string_view problem) {
    throw std::invalid_argument(fmt::format("Bad CompileCommand '{}': {}", line, problem));
  };
  const std::string_view name = line.substr(0, line.find_first_of(", "));
  const auto* known = std::ranges::find(kCommandNames, name);
  if (known == kCommandNames.end()) refuse("the commands are exclude, compileonly, dontinline and print");
  Rule command{.kind = static_cast<Kind>(known - kCommandNames.begin())};
  if (command.kind == Kind::Quiet) return command;

  std::string pattern = toModifiedUtf8(line.substr(std::min(line.size(), name.size() + 1)));
  if (const size_t parenthesis = pattern.find('('); parenthesis != std::string::npos) {
    command.descriptor = withSlashes(pattern.substr(parenthesis));
    std::erase(command.descriptor, ' ');
    pattern.resize(parenthesis);
  }
  pattern.erase(pattern.find_last_not_of(", ") + 1);
  pattern.erase(0, pattern.find_first_not_of(' '));
  // A comma or a space may also part the class from the method, as in Eclipse's settings.
  if (const size_t gap = pattern.find_first_of(", "); gap != std::string::npos && !pattern.contains("::"))
    pattern.replace(gap, 1, "::");
  std::erase(pattern, ' ');
  const std::string_view separator = pattern.contains("::") ? "::" : ".";
  const size_t end = pattern.rfind(separator);
  if (end == std::string::npos || end == 0 || end + separator.size() == pattern.size() ||
      pattern.contains(',')) {
    refuse("a method pattern looks like java.lang.String::indexOf or java/lang/String.index*");
  }
  command.className = withDots(pattern.substr(0, end));
  command.methodName = pattern.substr(end + separator.size());
  if (withoutWildcards(command.className).contains('*') ||
      withoutWildcards(command.methodName).contains('*')) {
    refuse("* may only begin or end the name of a class or method");
  }
  return command;
}

bool CompileCommands::mayCompile(const Method& method) const {
  return !matches(Kind::Exclude, method) && (!has(Kind::CompileOnly) || matches(Kind::CompileOnly, method));
}

bool CompileCommands::has(Kind kind) const {
  return std::ranges::find(commands_, kind, &Rule::kind) != commands_.end();
}

bool CompileCommands::matches(Kind kind, const Method& method) const {
  return std::ranges::any_of(commands_, [&](const Rule& command) {
    return command.kind == kind && matchesWildcards(command.methodName, method.name()) &&
           method.descriptor().starts_with(command.descriptor) &&
           matchesWildcards(command.className, withDots(method.holder->name));
  });
}

}  // namespace demi
