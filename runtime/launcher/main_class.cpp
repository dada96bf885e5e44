#include "runtime/launcher/main_class.h"

#include <unistd.h>

#include <algorithm>

#include "core/base/arena.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jasmin.h"
#include "core/classfile/jimage.h"
#include "core/classfile/modified_utf8.h"
#include "runtime/launcher/command_line.h"
#include "runtime/launcher/environment.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/support/calls.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/support/strings.h"

namespace demi {
namespace {

enum class HelperMode : uint8_t { Class = 1, Jar = 2, Module = 3, Source = 4 };

Loader& systemLoader(JavaThread& thread) {
  return loaderOf(thread, callStatic<Handle>(thread, "java/lang/ClassLoader", "getSystemClassLoader",
                                             "()Ljava/lang/ClassLoader;"));
}

// nullptr unless it is public and static.
Method* mainMethodOf(JavaThread& thread, Class& type) {
  linkClass(thread, type);
  Method* main = lookUpMethod(type, "main", "([Ljava/lang/String;)V");
  return main != nullptr && main->isStatic() && main->access.isPublic() ? main : nullptr;
}

// The JDK's own code for this knows manifests and modules, and words every error.
EntryPoint loadThroughHelper(JavaThread& thread, HelperMode mode, std::string_view what) {
  Class& type = classOfMirror(callStatic<Handle>(thread, kLauncherHelper, "checkAndLoadMain",
                                                 "(ZILjava/lang/String;)Ljava/lang/Class;", true,
                                                 static_cast<int32_t>(mode), newString(thread, what)));
  Method* main = mainMethodOf(thread, type);
  if (main == nullptr)
    throw LaunchError(fmt::format("Error: Main method not found in class {}", type.javaName()));
  return {.mainClass = &type, .main = main};
}

// The helper would load more classes than Hello World does, so it is asked only to explain a failure.
EntryPoint loadFromClassPath(JavaThread& thread, std::string_view name) {
  std::string internalName = toModifiedUtf8(name);
  std::ranges::replace(internalName, '.', '/');
  try {
    if (Class* type = findClass(thread, systemLoader(thread), internalName)) {
      if (Method* main = mainMethodOf(thread, *type)) return {.mainClass = type, .main = main};
    }
  } catch (const PendingException&) {
    takePendingException(thread);
  }
  return loadThroughHelper(thread, HelperMode::Class, name);
}

// The helper's own message for a jar that does not open names no cause.
Handle openJar(JavaThread& thread, const std::string& path) {
  if (access(path.c_str(), R_OK) != 0)
    throw LaunchError(fmt::format("Error: Unable to access jarfile {}", path));
  try {
    return construct(thread, "java/util/zip/ZipFile", "(Ljava/lang/String;)V", newString(thread, path));
  } catch (const PendingException&) {
    const auto cause =
        callVirtual<Handle>(thread, takePendingException(thread), "toString", "()Ljava/lang/String;");
    throw LaunchError(
        fmt::format("Error: Invalid or corrupt jarfile {}\nCaused by: {}", path, toUtf8(thread, cause)));
  }
}

// While the jar is open here, the helper and the class loader share the directory that was read.
EntryPoint loadFromJar(JavaThread& thread, const std::string& path) {
  const Handle jar = openJar(thread, path);
  const EntryPoint entry = loadThroughHelper(thread, HelperMode::Jar, path);
  callVirtual(thread, jar, "close", "()V");
  return entry;
}

EntryPoint loadSourceLauncher(JavaThread& thread) {
  if (bootImage(thread.vm).moduleOf("com/sun/tools/javac/launcher").empty()) {
    throw LaunchError(
        "Error: Running a source file needs the module jdk.compiler, which this JDK image lacks");
  }
  return loadThroughHelper(thread, HelperMode::Source, "jdk.compiler/com.sun.tools.javac.launcher.Main");
}

// No loader could find these classes by itself, so each is defined after its supertypes among them.
class AssembledProgram {
 public:
  AssembledProgram(JavaThread& thread, std::string_view path, const std::vector<AssembledClass>& classes)
      : thread_(thread), loader_(systemLoader(thread)), path_(path) {
    for (const AssembledClass& assembled : classes) undefined_.emplace(assembled.name, assembled.file);
  }

  void defineAll() {
    while (!undefined_.empty()) define(undefined_.begin()->first);
  }

 private:
  void define(std::string_view name) {
    const auto node = undefined_.extract(name);
    if (!node) return;
    thread_.checkNativeStack();
    Arena arena;
    const ClassFile file = parseClassFile(node.mapped(), name, FormatChecks::All, arena);
    if (file.superIndex != 0) define(file.pool.className(file.superIndex));
    for (const uint16_t index : file.interfaceIndices) define(file.pool.className(index));
    defineClass(thread_, loader_, {.file = node.mapped(), .name = name, .source = path_});
  }

  JavaThread& thread_;
  Loader& loader_;
  std::string_view path_;
  std::map<std::string_view, Bytes> undefined_;
};

EntryPoint loadAssembly(JavaThread& thread, const std::string& path) {
  const auto source = Environment().read(path);
  if (!source) throw LaunchError(fmt::format("Error: could not open `{}': {}", path, source.error()));
  try {
    const auto classes = assembleJasmin(*source, std::string_view(path).substr(path.rfind('/') + 1));
    AssembledProgram(thread, path, classes).defineAll();
    return loadFromClassPath(thread, toUtf8(std::string_view(classes.front().name)));
  } catch (const AssemblyError& error) {
    throw LaunchError(fmt::format("{}:{}", path, error.what()));
  } catch (const BadClassFile& error) {
    throw LaunchError(fmt::format("{}: error: {}", path, error.what()));
  }
}

}  // namespace

EntryPoint loadEntryPoint(JavaThread& thread, const Command& command) {
  switch (command.action) {
    case Command::Action::RunJar: return loadFromJar(thread, command.target);
    case Command::Action::RunModule: return loadThroughHelper(thread, HelperMode::Module, command.target);
    case Command::Action::RunSource: return loadSourceLauncher(thread);
    case Command::Action::RunAssembly: return loadAssembly(thread, command.target);
    default: return loadFromClassPath(thread, command.target);
  }
}

}  // namespace demi
