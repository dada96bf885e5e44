#include "core/classfile/byte_reader.h"
#include "runtime/launcher/command_line.h"
#include "runtime/launcher/process_environment.h"
#include "runtime/options/vm_options.h"
#include "tests/fuzz/targets.h"

namespace demi {
namespace {

// Takes what comes before `separator` from `text`, and the separator too.
std::string takeUpTo(std::string_view& text, char separator) {
  const std::string part(text.substr(0, text.find(separator)));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

// Every file has the same contents, and every variable the same value.
class FuzzedEnvironment final : public Environment {
 public:
  explicit FuzzedEnvironment(std::string_view text)
      : contents_(takeUpTo(text, '\0')), value_(takeUpTo(text, '\0')) {}

  std::optional<std::string> variable(const std::string& /*name*/) const override {
    return value_.empty() ? std::nullopt : std::optional(value_);
  }
  bool exists(const std::string& path) const override { return path.size() % 2 == 0; }
  std::expected<std::string, std::string> read(const std::string& path) const override {
    if (path.starts_with('/')) return std::unexpected("No such file or directory");
    return contents_;
  }
  std::vector<std::string> list(const std::string& /*folder*/) const override {
    return {"a.jar", "B.JAR", ".jar", "c"};
  }

 private:
  std::string contents_;
  std::string value_;
};

}  // namespace

// The input has three parts with NULs between: the arguments, one to a line; a file; and a variable.
void fuzzOptions(Bytes input) {
  std::string_view text = asText(input);
  const std::string lines = takeUpTo(text, '\0');
  std::vector<std::string> arguments;
  for (std::string_view rest = lines; !rest.empty();) arguments.push_back(takeUpTo(rest, '\n'));
  try {
    parseVmOptions(parseCommandLine(arguments, FuzzedEnvironment(text)).vmOptions);
  } catch (const UsageError&) {
    // refused by the launcher
  } catch (const BadOption&) {
    // refused by the VM
  }
}

}  // namespace demi
