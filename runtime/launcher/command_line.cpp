#include "runtime/launcher/command_line.h"

#include <algorithm>
#include <array>
#include <deque>
#include <ranges>

#include "runtime/launcher/argument_text.h"
#include "runtime/launcher/jdk_folder.h"
#include "runtime/launcher/jdk_tools.h"
#include "runtime/launcher/jshell_link.h"
#include "runtime/launcher/process_environment.h"

namespace demi {
namespace {

using Action = Command::Action;
using Stream = Command::Stream;

constexpr const char* kLauncherVariable = "JDK_JAVA_OPTIONS";
constexpr std::string_view kClassPathOption = "-Djava.class.path=";

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

template <class... Parts>
[[noreturn]] void refuseUsage(const Parts&... parts) {
  throw UsageError(joined("Error: ", parts...));
}

// All of it, if there is no `end`.
std::string_view upTo(char end, std::string_view text) { return text.substr(0, text.find(end)); }

template <class... Spellings>
bool isSpelled(std::string_view option, const Spellings&... spellings) {
  return ((option == spellings) || ...);
}

// The value is the next argument, or follows = in the spelling with two dashes.
struct ValueOption {
  std::array<std::string_view, 3> spellings;  // the first is the name
  std::string_view needs;
};

constexpr auto kValueOptions = std::to_array<ValueOption>({
    {{"--class-path", "-cp", "-classpath"}, "class path specification"},
    {{"--module-path", "-p"}, "module path specification"},
    {{"--upgrade-module-path"}, "module path specification"},
    {{"--module", "-m"}, "module name"},
    {{"--describe-module", "-d"}, "module name"},
    {{"--source"}, "source version"},
    {{"--make-jdk"}, "a folder"},
    {{"--add-modules"}, "modules to be specified"},
    {{"--limit-modules"}, "modules to be specified"},
    {{"--add-reads"}, "modules to be specified"},
    {{"--add-exports"}, "modules to be specified"},
    {{"--add-opens"}, "modules to be specified"},
    {{"--enable-native-access"}, "modules to be specified"},
    {{"--patch-module"}, "modules to be specified"},
});

// Replaces each entry whose last name is * by the jars in that folder.
std::string expandWildcards(std::string_view classPath, const Environment& environment) {
  std::string expanded;
  for (const auto part : std::views::split(classPath, ':')) {
    const std::string_view entry(part.begin(), part.end());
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
  if (!expanded.empty()) expanded.pop_back();
  return expanded;
}

// The command line of `java` that runs one of the JDK's tools. An argument that starts with -J, wherever it
// stands, is an option for `java`.
std::vector<std::string> toolCommandLine(const JdkTool& tool, std::span<const std::string> arguments,
                                         const Environment& environment) {
  if (!tool.whyNotOnDemi.empty()) refuseUsage(tool.name, " cannot run on Demi: ", tool.whyNotOnDemi);
  std::vector<std::string> line{"--disable-@files", "--class-path="};
  if (tool.needsDefaultModules) line.emplace_back("--add-modules=ALL-DEFAULT");
  if (const auto path = environment.variable("CLASSPATH"))
    line.push_back("-Denv.class.path=" + expandWildcards(*path, environment));

  constexpr std::string_view kJoinedPath = "--class-path=";
  std::vector<std::string> rest{"--module", std::string(tool.main)};
  for (const std::string& argument : arguments) {
    if (argument == "-J") refuseUsage("The -J option should not be followed by a space.");
    if (argument.starts_with("-J")) {
      line.push_back(argument.substr(2));
    } else if (tool.expandsWildcards && isSpelled(rest.back(), "-cp", "-classpath", "--class-path")) {
      rest.push_back(expandWildcards(argument, environment));
    } else if (tool.expandsWildcards && argument.starts_with(kJoinedPath)) {
      rest.push_back(joined(kJoinedPath, expandWildcards(argument.substr(kJoinedPath.size()), environment)));
    } else {
      rest.push_back(argument);
    }
  }
  line.insert(line.end(), rest.begin(), rest.end());
  return line;
}

class CommandLineParser {
 public:
  CommandLineParser(const Environment& environment, Command& command)
      : environment_(environment), command_(command) {}

  void parse(std::span<const std::string> arguments) {
    const std::optional<JdkProgram> program = runningJdkProgram(environment_);
    if (program) {
      command_.standsInForJdk = true;
      vmOptions_.push_back("-XX:JavaHome=" + program->home);
    }
    if (program && program->tool->name != "java") {
      vmOptions_.push_back("-Dapplication.home=" + program->home);
      for (std::string& text : toolCommandLine(*program->tool, arguments, environment_))
        pending_.push_back({.text = std::move(text)});
    } else {
      for (std::string& text : optionsIn(kLauncherVariable, "NOTE: "))
        pending_.push_back({.text = std::move(text), .isFromVariable = true});
      for (const std::string& text : arguments) pending_.push_back({.text = text});
    }
    while (!isFinished_ && advance()) parseArgument();
    for (Argument& argument : pending_) command_.arguments.push_back(std::move(argument.text));
    if (command_.action != Action::Help && command_.action != Action::LogHelp) configureVm();
    if (validatesModules_ && command_.action < Action::ValidateModules)
      command_.action = Action::ValidateModules;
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
    command_.notes.push_back(joined(notePrefix, "Picked up ", variable, ": ", *value));
    auto options = splitOptionsVariable(*value);
    if (!options) refuseUsage("Unmatched quote in environment variable ", variable);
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
    if (!contents) refuseUsage("could not open `", path, "': ", contents.error());
    if (contents->contains('\0')) refuseUsage("`", path, "' is not UTF-8 text: it has zero bytes");
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    std::string_view text = *contents;
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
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
    if (current_.isFromVariable)
      refuseUsage("Cannot specify main class in environment variable ", kLauncherVariable);
    Action action = Action::RunClass;
    if (isJarWanted_) {
      action = Action::RunJar;
    } else if (!sourceVersion_.empty() || (name.ends_with(".java") && environment_.exists(name))) {
      action = Action::RunSource;
    } else if ((name.ends_with(".j") || name.ends_with(".J")) && environment_.exists(name)) {
      action = Action::RunAssembly;
    }
    if (action == Action::RunClass && name == kJShellRemoteMain) takeJShellAddress();
    finish(action, name);
  }

  // JShell asks for the debugging agent in either of two ways.
  void takeJShellAddress() {
    constexpr std::string_view kAddress = ",address=";
    const auto agent = std::ranges::find_if(vmOptions_, [&](std::string_view option) {
      return isSpelled(upTo(',', option), "-agentlib:jdwp=transport=dt_socket",
                       "-Xrunjdwp:transport=dt_socket") &&
             option.contains(kAddress) && !option.contains(",server=y");
    });
    if (agent == vmOptions_.end()) return;
    command_.jshellAddress =
        upTo(',', std::string_view(*agent).substr(agent->find(kAddress) + kAddress.size()));
    vmOptions_.erase(agent);
    std::erase(vmOptions_, "-Xdebug");
  }

  // What follows is for the program. Listing or describing modules takes the place of running one.
  void finish(Action action, std::string_view target = {}) {
    if (!sourceVersion_.empty() && (action == Action::RunJar || action == Action::RunModule)) {
      refuseUsage("option ", isJarWanted_ ? "-jar" : "--module", " is not allowed with --source");
    }
    isFinished_ = true;
    if (command_.action != Action::None) return;
    command_.action = action;
    command_.target = target;
  }

  void refuseInVariable(std::string_view option) const {
    if (current_.isFromVariable)
      refuseUsage("Option ", option, " is not allowed in environment variable ", kLauncherVariable);
  }

  bool parseAction(std::string_view option) {
    const Stream stream = option.starts_with("--") ? Stream::Output : Stream::Error;
    if (isSpelled(option, "-h", "-?", "-help", "--help", "-X", "--help-extra")) {
      command_.help = stream;
      finish(Action::Help);
    } else if (isSpelled(option, "-version", "--version")) {
      command_.version = stream;
      finish(Action::Version);
    } else if (isSpelled(option, "-fullversion", "--full-version")) {
      command_.version = stream;
      finish(Action::FullVersion);
    } else if (option == "-Xlog:help") {
      command_.help = Stream::Output;
      finish(Action::LogHelp);
    } else if (option == "--list-modules") {
      command_.action = Action::ListModules;
    } else if (option == "--dry-run") {
      command_.isDryRun = true;
    } else if (option == "-jar") {
      if (pending_.empty()) refuseUsage("-jar requires jar file specification");
      isJarWanted_ = true;
    } else {
      return false;
    }
    refuseInVariable(option);
    return true;
  }

  bool parseSwitch(std::string_view option) {
    if (isSpelled(option, "-showversion", "--show-version")) {
      command_.version = option.starts_with("--") ? Stream::Output : Stream::Error;
    } else if (upTo(':', option) == "-XshowSettings") {
      command_.settings = option;
    } else if (option == "--validate-modules") {
      validatesModules_ = true;
      vmOptions_.emplace_back(option);
    } else if (option == "--disable-@files") {
      expandsFiles_ = false;
    } else if (option.starts_with(kClassPathOption)) {
      classPath_ = option.substr(kClassPathOption.size());
    } else {
      return false;
    }
    return true;
  }

  bool parseValueOption(std::string_view option) {
    const bool hasValue = option.starts_with("--") && option.contains('=');
    const std::string_view spelling = hasValue ? upTo('=', option) : option;
    const auto* found = std::ranges::find_if(kValueOptions, [&](const ValueOption& row) {
      return std::ranges::count(row.spellings, spelling) != 0;
    });
    if (found == kValueOptions.end()) return false;
    const std::string_view name = found->spellings.front();
    if (isSpelled(name, "--module", "--make-jdk")) refuseInVariable(spelling);

    const bool isGiven = hasValue || (advance() && !current_.text.starts_with('-'));
    const std::string value(hasValue ? option.substr(spelling.size() + 1) : std::string_view(current_.text));
    if (!isGiven || (value.empty() && name != "--class-path")) {
      refuseUsage(spelling, " requires ", found->needs);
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
    } else if (name == "--make-jdk") {
      if (!pending_.empty()) refuseUsage("--make-jdk takes one folder, and options go before it");
      finish(Action::MakeJdk, value);
    } else if (name == "--describe-module") {
      command_.action = Action::DescribeModule;
      command_.target = value;
    } else {
      vmOptions_.push_back(joined(name, "=", value));
    }
  }

  // From the weakest to the strongest.
  void configureVm() {
    std::vector<std::string>& options = command_.vmOptions;
    const auto append = [&](const std::vector<std::string>& more) {
      options.insert(options.end(), more.begin(), more.end());
    };
    const bool needsWorkingDirectory = command_.action != Action::RunModule && sourceVersion_.empty();
    options.push_back(joined(kClassPathOption, needsWorkingDirectory ? "." : ""));
    append(optionsIn("JAVA_TOOL_OPTIONS", ""));
    append(vmOptions_);
    append(launchOptions());
    append(optionsIn("_JAVA_OPTIONS", ""));
  }

  // What the class library wants to know about the launch.
  std::vector<std::string> launchOptions() const {
    std::vector<std::string> options{"-Dsun.java.launcher=SUN_STANDARD"};
    std::string line = command_.target;
    if (command_.action == Action::RunJar) {
      options.push_back(joined(kClassPathOption, command_.target));
    } else if (const auto path = classPath_ ? classPath_ : environment_.variable("CLASSPATH")) {
      options.push_back(joined(kClassPathOption, expandWildcards(*path, environment_)));
    }
    if (command_.action == Action::RunModule)
      options.push_back(joined("-Djdk.module.main=", upTo('/', line)));
    if (command_.action == Action::RunSource) {
      if (!sourceVersion_.empty()) options.push_back("-Djdk.internal.javac.source=" + sourceVersion_);
      options.emplace_back("--add-modules=ALL-DEFAULT");
      options.emplace_back("-Dsun.java.launcher.mode=source");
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
  bool validatesModules_ = false;
  bool isFinished_ = false;
};

}  // namespace

Command parseCommandLine(std::span<const std::string> arguments, const Environment& environment) {
  Command command;
  try {
    CommandLineParser(environment, command).parse(arguments);
  } catch (const UsageError& error) {
    // The bad option may be one that the user did not type.
    std::string notes;
    for (const std::string& note : command.notes) notes.append(note).append("\n");
    throw UsageError(notes + error.what());
  }
  return command;
}

}  // namespace demi
