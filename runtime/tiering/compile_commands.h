#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace demi {

struct Method;

// -XX:CompileCommand=COMMAND,PATTERN. A pattern is `a.B::f` or `a/B.f`, perhaps followed by the start of a
// descriptor. The class and the method may each begin or end with `*`.
class CompileCommands {
 public:
  // One command to a line. Throws std::invalid_argument.
  explicit CompileCommands(std::string_view lines);

  bool mayCompile(const Method& method) const;
  bool mayInline(const Method& method) const {
    return mayCompile(method) && !matches(Kind::DontInline, method);
  }
  bool prints(const Method& method) const { return matches(Kind::Print, method); }
  bool printsAny() const { return has(Kind::Print); }

 private:
  enum class Kind : uint8_t { Exclude, CompileOnly, DontInline, Print, Quiet };

  struct Rule {
    Kind kind;
    std::string className;  // with dots
    std::string methodName;
    std::string descriptor;
  };

  static Rule parse(std::string_view line);
  bool has(Kind kind) const;
  bool matches(Kind kind, const Method& method) const;

  std::vector<Rule> commands_;
};

}  // namespace demi
