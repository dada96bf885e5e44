#pragma once

#include "runtime/options/vm_options.h"

namespace demi {

class Environment;

// The main class, with its module, of the program that compiles and runs a source file.
inline constexpr std::string_view kSourceLauncher = "jdk.compiler/com.sun.tools.javac.launcher.Main";

// A mistake in the command line itself, which never reaches the VM.
class UsageError : public BadOption {
 public:
  using BadOption::BadOption;
};

struct Command {
  enum class Action : uint8_t {
    None,  // nothing to run was named
    RunClass,
    RunJar,
    RunModule,
    RunSource,
    RunAssembly,
    ListModules,
    DescribeModule,
    Help,
    LogHelp,
    Version,
  };
  // Options with one dash print on standard error, and those with two on standard output.
  enum class Stream : uint8_t { None, Error, Output };

  Action action = Action::None;
  std::string target;  // the class, jar, module or file
  std::vector<std::string> arguments;
  Stream help = Stream::Error;
  Stream version = Stream::None;
  std::string settings;  // the -XshowSettings option, if there is one
  bool isDryRun = false;
  std::vector<std::string> notes;  // about options that came from the environment
  std::vector<std::string> vmOptions;
  VmOptions vm;  // what those come to
};

// Reads the arguments that follow the program's name, as `java` does. It has no effects, and learns of files
// and variables only through `environment`. Throws BadOption, whose message starts with the notes so far.
Command parseCommandLine(std::span<const std::string> arguments, const Environment& environment);

}  // namespace demi
