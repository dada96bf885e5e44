#include "runtime/launcher/main_class.h"

#include <unistd.h>

#include "runtime/launcher/command_line.h"
#include "runtime/launcher/process_environment.h"

namespace demi {
namespace {

enum class HelperMode : uint8_t { Class = 1, Jar = 2, Module = 3, Source = 4 };

Class loadThroughHelper(const Vm& vm, HelperMode mode, const std::string& what) {
  return launcherHelper(vm).callStatic<Class>("checkAndLoadMain", true, static_cast<int32_t>(mode), what);
}

// In 21's preview, the helper warns of a main method that hides an inherited one.
bool previewsMainMethods(const Vm& vm) {
  return javaReleaseOf(vm) == 21 &&
         vm.findClass("jdk.internal.misc.PreviewFeatures").callStatic<bool>("isEnabled");
}

// The helper costs dozens of classes, so it is asked only to explain a failure.
bool runFromClassPath(const Vm& vm, const std::string& name, const Command& command) {
  try {
    if (!command.isDryRun && !previewsMainMethods(vm)) return vm.findClass(name).runMain(command.arguments);
  } catch (const Error&) {
    // None of the program has run.
  }
  const Class type = loadThroughHelper(vm, HelperMode::Class, name);
  return command.isDryRun || type.runMain(command.arguments);
}

// The helper's own message for a jar that does not open names no cause.
Object openJar(const Vm& vm, const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) throw LaunchError("Error: Unable to access jarfile " + path);
  try {
    return vm.findClass("java.util.zip.ZipFile").create(path);
  } catch (const Error& error) {
    throw LaunchError("Error: Invalid or corrupt jarfile " + path + "\nCaused by: " + error.what());
  }
}

// While the jar is open here, the helper and the class loader share the directory that was read.
Class loadFromJar(const Vm& vm, const std::string& path) {
  const Object jar = openJar(vm, path);
  Class type = loadThroughHelper(vm, HelperMode::Jar, path);
  jar.call("close");
  return type;
}

Class loadSourceLauncher(const Vm& vm) {
  const bool isSince25 = javaReleaseOf(vm) >= 25;
  const std::string name =
      std::string("com.sun.tools.javac.launcher.") + (isSince25 ? "SourceLauncher" : "Main");
  try {
    vm.findClass(name);
  } catch (const Error&) {
    throw LaunchError("Error: Running a source file needs the module jdk.compiler, which is not there");
  }
  // The command line was read before the JDK was chosen. Only 25 takes the mode, and removes it.
  const std::string inModule = "jdk.compiler/" + name;
  const Class system = vm.findClass("java.lang.System");
  system.callStatic("setProperty", "sun.java.command",
                    inModule + ' ' + systemProperty(vm, "sun.java.command"));
  system.callStatic("clearProperty", "sun.java.launcher.mode");
  return loadThroughHelper(vm, HelperMode::Source, inModule);
}

// Returns the name of the first class.
std::string loadAssembly(const Vm& vm, const std::string& path) {
  const auto source = Environment().read(path);
  if (!source) throw LaunchError("Error: could not open `" + path + "': " + source.error());
  try {
    return vm.assemble(path, *source).call<std::string>("getName");
  } catch (const Error& error) {
    throw LaunchError(error.kind() == DEMI_ERROR_ASSEMBLY ? error.what() : path + ": error: " + error.what());
  }
}

}  // namespace

std::string systemProperty(const Vm& vm, const char* name) {
  return vm.findClass("java.lang.System").callStatic<std::string>("getProperty", name);
}

// The system property of that name could have been changed.
int javaReleaseOf(const Vm& vm) {
  return std::stoi(vm.findClass("java.lang.VersionProps").field("VERSION_NUMBER").get<std::string>());
}

Class launcherHelper(const Vm& vm) { return vm.findClass("sun.launcher.LauncherHelper"); }

bool runProgram(const Vm& vm, const Command& command) {
  std::vector<std::string> arguments = command.arguments;
  Class type;
  switch (command.action) {
    case Command::Action::RunJar: type = loadFromJar(vm, command.target); break;
    case Command::Action::RunModule: type = loadThroughHelper(vm, HelperMode::Module, command.target); break;
    case Command::Action::RunSource:
      type = loadSourceLauncher(vm);
      arguments.insert(arguments.begin(), command.target);
      break;
    case Command::Action::RunAssembly: return runFromClassPath(vm, loadAssembly(vm, command.target), command);
    default: return runFromClassPath(vm, command.target, command);
  }
  return command.isDryRun || type.runMain(arguments);
}

}  // namespace demi
