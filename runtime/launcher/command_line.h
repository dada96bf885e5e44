#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace demi {

class Environment;

// A mistake in the command line itself, which never reaches the VM.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Command {
  enum class Action : uint8_t {
    None,  // nothing to run was named
    RunClass,
    RunJar,
    RunModule,
    RunSource,
    RunAssembly,
    // Those from here on take the place of running a program.
    ValidateModules,
    ListModules,
    DescribeModule,
    Help,
    LogHelp,
    Version,
    FullVersion,
    MakeJdk,
  };
  // Options with one dash print on standard error, and those with two on standard output.
  enum class Stream : uint8_t { None, Error, Output };

  Action action = Action::None;
  std::string target;  // the class, jar, module, file or folder
  std::vector<std::string> arguments;
  Stream help = Stream::Error;
  Stream version = Stream::None;
  std::string settings;  // the -XshowSettings option, if there is one
  bool isDryRun = false;
  bool standsInForJdk = false;         // the launcher is in a folder that --make-jdk has made
  std::string jshellAddress;           // if this is the VM in which JShell runs snippets
  std::vector<std::string> notes;      // about options that came from the environment
  std::vector<std::string> vmOptions;  // not checked yet
};

// Reads the arguments that follow the program's name, as `java` does, or as the tool does that the launcher
// stands in for. It has no effects, and learns of files and variables only through `environment`. Throws
// UsageError, whose message starts with the notes so far.
Command parseCommandLine(std::span<const std::string> arguments, const Environment& environment);

}  // namespace demi
