#include "runtime/launcher/main_class.h"

#include <unistd.h>

#include <algorithm>

#include "core/base/arena.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jasmin.h"
#include "core/classfile/modified_utf8.h"
#include "runtime/launcher/command_line.h"
#include "runtime/launcher/environment.h"
#include "runtime/options/split.h"

namespace demi {
namespace {

enum class HelperMode : uint8_t { Class = 1, Jar = 2, Module = 3, Source = 4 };

Class loadThroughHelper(const Vm& vm, HelperMode mode, const std::string& what) {
  return launcherHelper(vm).callStatic<Class>("checkAndLoadMain", true, static_cast<int32_t>(mode), what);
}

// The helper costs dozens of classes, so it is asked only to explain a failure.
bool runFromClassPath(const Vm& vm, const std::string& name, const Command& command) {
  try {
    if (!command.isDryRun) return vm.findClass(name).runMain(command.arguments);
  } catch (const Error&) {
    // None of the program has run.
  }
  const Class type = loadThroughHelper(vm, HelperMode::Class, name);
  return command.isDryRun || type.runMain(command.arguments);
}

// The helper's own message for a jar that does not open names no cause.
Object openJar(const Vm& vm, const std::string& path) {
  if (access(path.c_str(), R_OK) != 0)
    throw LaunchError(fmt::format("Error: Unable to access jarfile {}", path));
  try {
    return vm.findClass("java.util.zip.ZipFile").create(path);
  } catch (const Error& error) {
    throw LaunchError(fmt::format("Error: Invalid or corrupt jarfile {}\nCaused by: {}", path, error.what()));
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
  try {
    vm.findClass(std::string(splitOnce(kSourceLauncher, '/').second));
  } catch (const Error&) {
    throw LaunchError("Error: Running a source file needs the module jdk.compiler, which is not there");
  }
  return loadThroughHelper(vm, HelperMode::Source, std::string(kSourceLauncher));
}

// No loader could find these classes by itself, so each is defined after its supertypes among them.
void defineAssembled(const Vm& vm, const std::vector<AssembledClass>& classes) {
  std::map<std::string_view, const AssembledClass*> unseen;
  for (const AssembledClass& assembled : classes) unseen.emplace(assembled.name, &assembled);
  std::vector<const AssembledClass*> waiting;  // each for the one after it
  const auto await = [&](std::string_view name) {
    const auto node = unseen.extract(name);
    if (node) waiting.push_back(node.mapped());
    return !node.empty();
  };
  while (!waiting.empty() || (!unseen.empty() && await(unseen.begin()->first))) {
    const std::vector<uint8_t>& bytes = waiting.back()->file;
    Arena arena;
    ClassFile file = parseClassFile(bytes, waiting.back()->name, FormatChecks::All, arena);
    std::vector<uint16_t>& supertypes = file.interfaceIndices;
    if (file.superIndex != 0) supertypes.push_back(file.superIndex);
    if (std::ranges::any_of(supertypes, [&](uint16_t index) { return await(file.pool.className(index)); }))
      continue;
    vm.defineClass({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    waiting.pop_back();
  }
}

// Returns the name of the first class.
std::string loadAssembly(const Vm& vm, const std::string& path) {
  const auto source = Environment().read(path);
  if (!source) throw LaunchError(fmt::format("Error: could not open `{}': {}", path, source.error()));
  try {
    const auto classes = assembleJasmin(*source, std::string_view(path).substr(path.rfind('/') + 1));
    defineAssembled(vm, classes);
    return toUtf8(std::string_view(classes.front().name));
  } catch (const AssemblyError& error) {
    throw LaunchError(fmt::format("{}:{}", path, error.what()));
  } catch (const std::runtime_error& error) {
    throw LaunchError(fmt::format("{}: error: {}", path, error.what()));
  }
}

}  // namespace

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
