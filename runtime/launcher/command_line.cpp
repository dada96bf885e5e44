#include "runtime/launcher/command_line.h"

#include <algorithm>
#include <deque>

#include "runtime/launcher/argument_text.h"
#include "runtime/launcher/environment.h"
#include "runtime/options/split.h"

namespace demi {
namespace {

using Action = Command::Action;
using Stream = Command::Stream;

constexpr std::string_view kLauncherVariable = "JDK_JAVA_OPTIONS";
constexpr std::string_view kClassPathOption = "-Djava.class.path=";

// The value is the next argument, or follows = in the spelling with two dashes.
struct ValueOption {
  std::string_view spellings;  // the first is the name
  std::string_view needs;
};

constexpr auto kValueOptions = std::to_array<ValueOption>({
    {"--class-path -cp -classpath", "class path specification"},
    {"--module-path -p", "module path specification"},
    {"--upgrade-module-path", "module path specification"},
    {"--module -m", "module name"},
    {"--describe-module -d", "module name"},
    {"--source", "source version"},
    {"--add-modules", "modules to be specified"},
    {"--limit-modules", "modules to be specified"},
    {"--add-reads", "modules to be specified"},
    {"--add-exports", "modules to be specified"},
    {"--add-opens", "modules to be specified"},
    {"--enable-native-access", "modules to be specified"},
    {"--patch-module", "modules to be specified"},
});

// Replaces each entry whose last name is * by the jars in that folder.
std::string expandWildcards(std::string_view classPath, const Environment& environment) {
  std::string expanded;
  for (const std::string_view entry : splitAll(classPath, ':')) {
    const size_t sizeBefore = expanded.size();
    if ((entry == "*" || entry.ends_with("/*")) && !environment.exists(std::string(entry))) {
      const std::string folder(entry.substr(0, entry.size() - 1));
      std::vector<std::string> names = environment.list(folder.empty() ? "." : folder);
      std::ranges::sort(names);
      for (const std::string& name : names) {
        if (name.ends_with(".jar") || name.ends_with(".JAR"))
          expanded.append(folder).append(name).append(":");
      }
    }
    if (expanded.size() == sizeBefore) expanded.append(entry).append(":");
  }
  expanded.pop_back();
  return expanded;
}

class CommandLineParser {
 public:
  CommandLineParser(const Environment& environment, Command& command)
      : environment_(environment), command_(command) {}

  void parse(std::span<const std::string> arguments) {
    for (std::string& text : optionsIn(kLauncherVariable, "NOTE: ")) {
      pending_.push_back({.text = std::move(text), .isFromVariable = true});
    }
    for (const std::string& text : arguments) pending_.push_back({.text = text});
    while (!isFinished_ && advance()) parseArgument();
    for (Argument& argument : pending_) command_.arguments.push_back(std::move(argument.text));
    if (command_.action != Action::Help && command_.action != Action::LogHelp) configureVm();
  }

 private:
  struct Argument {
    std::string text;
    bool isFromVariable = false;
    bool isFromFile = false;
  };

  std::vector<std::string> optionsIn(std::string_view variable, std::string_view notePrefix) {
    const auto value = environment_.variable(std::string(variable));
    if (!value) return {};
    command_.notes.push_back(fmt::format("{}Picked up {}: {}", notePrefix, variable, *value));
    auto options = splitOptionsVariable(*value);
    if (!options)
      throw UsageError(fmt::format("Error: Unmatched quote in environment variable {}", variable));
    return std::move(*options);
  }

  // Makes the next argument the current one. An @file cannot name another, and @@ stands for @.
  bool advance() {
    while (!pending_.empty()) {
      current_ = std::move(pending_.front());
      pending_.pop_front();
      if (!expandsFiles_ || current_.isFromFile || current_.text.size() < 2 || current_.text[0] != '@')
        return true;
      current_.text.erase(0, 1);
      if (current_.text[0] == '@') return true;
      insertArgumentsFrom(current_.text);
    }
    return false;
  }

  void insertArgumentsFrom(const std::string& path) {
    const auto contents = environment_.read(path);
    if (!contents) throw UsageError(fmt::format("Error: could not open `{}': {}", path, contents.error()));
    if (contents->contains('\0'))
      throw UsageError(fmt::format("Error: `{}' is not UTF-8 text: it has zero bytes", path));
    std::string_view text = *contents;
    skipPrefix(text, "\xef\xbb\xbf");
    std::vector<std::string> arguments = splitArgumentFile(text);
    for (; !arguments.empty(); arguments.pop_back()) {
      pending_.push_front({.text = std::move(arguments.back()),
                           .isFromVariable = current_.isFromVariable,
                           .isFromFile = true});
    }
  }

  void parseArgument() {
    const std::string option = current_.text;
    if (!option.starts_with('-')) {
      chooseProgram(option);
    } else if (!parseAction(option) && !parseSwitch(option) && !parseValueOption(option)) {
      vmOptions_.push_back(option);
    }
  }

  void chooseProgram(const std::string& name) {
    if (current_.isFromVariable) {
      throw UsageError(
          fmt::format("Error: Cannot specify main class in environment variable {}", kLauncherVariable));
    }
    Action action = Action::RunClass;
    if (isJarWanted_) {
      action = Action::RunJar;
    } else if (!sourceVersion_.empty() || (name.ends_with(".java") && environment_.exists(name))) {
      action = Action::RunSource;
    } else if (name.ends_with(".j") && environment_.exists(name)) {
      action = Action::RunAssembly;
    }
    finish(action, name);
  }

  // What follows is for the program. Listing or describing modules takes the place of running one.
  void finish(Action action, std::string_view target = {}) {
    if (!sourceVersion_.empty() && (action == Action::RunJar || action == Action::RunModule)) {
      throw UsageError(
          fmt::format("Error: option {} is not allowed with --source", isJarWanted_ ? "-jar" : "--module"));
    }
    isFinished_ = true;
    if (command_.action != Action::None) return;
    command_.action = action;
    command_.target = target;
  }

  void refuseInVariable(std::string_view option) const {
    if (!current_.isFromVariable) return;
    throw UsageError(
        fmt::format("Error: Option {} is not allowed in environment variable {}", option, kLauncherVariable));
  }

  bool parseAction(std::string_view option) {
    const Stream stream = option.starts_with("--") ? Stream::Output : Stream::Error;
    if (isOneOf(option, "-h -? -help --help -X --help-extra")) {
      command_.help = stream;
      finish(Action::Help);
    } else if (isOneOf(option, "-version --version")) {
      command_.version = stream;
      finish(Action::Version);
    } else if (option == "-Xlog:help") {
      command_.help = Stream::Output;
      finish(Action::LogHelp);
    } else if (option == "--list-modules") {
      command_.action = Action::ListModules;
    } else if (option == "--dry-run") {
      command_.isDryRun = true;
    } else if (option == "-jar") {
      if (pending_.empty()) throw UsageError("Error: -jar requires jar file specification");
      isJarWanted_ = true;
    } else {
      return false;
    }
    refuseInVariable(option);
    return true;
  }

  bool parseSwitch(std::string_view option) {
    if (isOneOf(option, "-showversion --show-version")) {
      command_.version = option.starts_with("--") ? Stream::Output : Stream::Error;
    } else if (splitOnce(option, ':').first == "-XshowSettings") {
      command_.settings = option;
    } else if (option == "--show-module-resolution") {
      vmOptions_.emplace_back("-Djdk.module.showModuleResolution=true");
    } else if (option == "--disable-@files") {
      expandsFiles_ = false;
    } else if (skipPrefix(option, kClassPathOption)) {
      classPath_ = option;
    } else {
      return false;
    }
    return true;
  }

  bool parseValueOption(std::string_view option) {
    const bool hasValue = option.starts_with("--") && option.contains('=');
    const std::string_view spelling = hasValue ? splitOnce(option, '=').first : option;
    const auto* found = std::ranges::find_if(
        kValueOptions, [&](const ValueOption& row) { return isOneOf(spelling, row.spellings); });
    if (found == kValueOptions.end()) return false;
    const std::string_view name = splitOnce(found->spellings, ' ').first;
    if (name == "--module") refuseInVariable(spelling);

    const bool isGiven = hasValue || (advance() && !current_.text.starts_with('-'));
    const std::string value(hasValue ? splitOnce(option, '=').second : std::string_view(current_.text));
    if (!isGiven || (value.empty() && name != "--class-path")) {
      throw UsageError(fmt::format("Error: {} requires {}", spelling, found->needs));
    }
    applyValue(name, value);
    return true;
  }

  void applyValue(std::string_view name, const std::string& value) {
    if (name == "--class-path") {
      classPath_ = value;
    } else if (name == "--source") {
      sourceVersion_ = value;
    } else if (name == "--module") {
      finish(Action::RunModule, value);
    } else if (name == "--describe-module") {
      command_.action = Action::DescribeModule;
      command_.target = value;
    } else {
      vmOptions_.push_back(fmt::format("{}={}", name, value));
    }
  }

  // From the weakest to the strongest.
  void configureVm() {
    std::vector<std::string>& options = command_.vmOptions;
    const auto append = [&](const std::vector<std::string>& more) {
      options.insert(options.end(), more.begin(), more.end());
    };
    const bool needsWorkingDirectory = command_.action != Action::RunModule && sourceVersion_.empty();
    options.push_back(fmt::format("{}{}", kClassPathOption, needsWorkingDirectory ? "." : ""));
    append(optionsIn("JAVA_TOOL_OPTIONS", ""));
    append(vmOptions_);
    append(launchOptions());
    append(optionsIn("_JAVA_OPTIONS", ""));
    command_.vm = parseVmOptions(options);
  }

  // What the class library wants to know about the launch.
  std::vector<std::string> launchOptions() const {
    std::vector<std::string> options{"-Dsun.java.launcher=SUN_STANDARD"};
    std::string line = command_.target;
    if (command_.action == Action::RunJar) {
      options.push_back(fmt::format("{}{}", kClassPathOption, command_.target));
    } else if (const auto path = classPath_ ? classPath_ : environment_.variable("CLASSPATH")) {
      options.push_back(fmt::format("{}{}", kClassPathOption, expandWildcards(*path, environment_)));
    }
    if (command_.action == Action::RunModule)
      options.push_back(fmt::format("-Djdk.module.main={}", splitOnce(line, '/').first));
    if (command_.action == Action::RunSource) {
      if (!sourceVersion_.empty()) options.push_back("-Djdk.internal.javac.source=" + sourceVersion_);
      options.emplace_back("--add-modules=ALL-DEFAULT");
      line = fmt::format("{} {}", kSourceLauncher, line);
    }
    for (const std::string& argument : command_.arguments) line.append(" ").append(argument);
    if (!line.empty()) options.push_back("-Dsun.java.command=" + line);
    return options;
  }

  const Environment& environment_;
  Command& command_;
  std::deque<Argument> pending_;
  Argument current_;
  std::vector<std::string> vmOptions_;
  std::optional<std::string> classPath_;
  std::string sourceVersion_;
  bool expandsFiles_ = true;
  bool isJarWanted_ = false;
  bool isFinished_ = false;
};

// The bad option may be one that the user did not type.
std::string withNotes(const Command& command, const BadOption& error) {
  std::string message;
  for (const std::string& note : command.notes) message.append(note).append("\n");
  return message + error.what();
}

}  // namespace

Command parseCommandLine(std::span<const std::string> arguments, const Environment& environment) {
  Command command;
  try {
    CommandLineParser(environment, command).parse(arguments);
  } catch (const UsageError& error) {
    throw UsageError(withNotes(command, error));
  } catch (const BadOption& error) {
    throw BadOption(withNotes(command, error));
  }
  return command;
}

}  // namespace demi
