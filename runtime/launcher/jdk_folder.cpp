#include "runtime/launcher/jdk_folder.h"

#include <algorithm>
#include <cstdio>
#include <tuple>

#include "runtime/launcher/folder_update.h"
#include "runtime/launcher/jdk_tools.h"
#include "runtime/launcher/main_class.h"
#include "runtime/launcher/process_environment.h"

namespace demi {
namespace {

namespace fs = std::filesystem;

using EntryKind = FolderPlan::Entry::Kind;

constexpr const char* kRecordName = ".demi-jdk";

void requireUsableAsHome(const fs::path& path, const fs::path& base) {
  if (std::ranges::mismatch(base, path).in1 == base.end())
    throw std::runtime_error("It is within " + base.string() + ", the JDK that it would link to");
  if (path.native().contains(':'))
    throw std::runtime_error("Its path has a colon, at which Java's search paths and PATH would split it");
  try {
    std::ignore = path.u32string();
  } catch (const fs::filesystem_error&) {
    throw std::runtime_error("Its path is not UTF-8, so Java could not name the files in it");
  }
}

fs::path baseOf(const fs::path& javaHome) {
  if (!fs::exists(javaHome / kRecordName)) return javaHome;
  const fs::path image = javaHome / "lib/modules";
  if (!fs::is_symlink(image))
    throw std::runtime_error(image.string() +
                             " is no longer a link to a JDK. Name one with -XX:JavaHome=PATH");
  return (image.parent_path() / fs::read_symlink(image)).lexically_normal().parent_path().parent_path();
}

void planLinks(FolderPlan& plan, const fs::path& base) {
  std::error_code unreadable;
  for (const fs::path& path : fs::directory_iterator(base)) {
    const fs::path name = path.filename();
    // A jre/ may have been added for old tools, which prefer its `java`.
    if (name == "bin" || name == "lib" || fs::exists(path / "bin/java", unreadable)) continue;
    plan.entries.push_back({name, EntryKind::Link, path});
  }
  for (const fs::path& path : fs::directory_iterator(base / "lib")) {
    const fs::path name = path.filename();
    // libjli.so is the JDK's launcher, and would start the HotSpot that lies beside its real path.
    if (name == "libjli.so" || name == "server" || fs::exists(path / "libjvm.so", unreadable)) continue;
    // jexec runs the bin/java beside its real path.
    plan.entries.push_back({"lib" / name, name == "jexec" ? EntryKind::Copy : EntryKind::Link, path});
  }
}

void planPrograms(FolderPlan& plan, const fs::path& base, const fs::path& launcher) {
  plan.entries.push_back({"bin/java", EntryKind::Copy, launcher});
  // An image that jlink has made may have no bin/.
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(base / "bin", absent)) {
    const fs::path name = path.filename();
    if (name != "java" && findJdkTool(name.native()) != nullptr)
      plan.entries.push_back({"bin" / name, EntryKind::HardLink, "bin/java"});
  }
}

// The launcher is in a build folder, in an installed tree, or in a folder that was made here.
void planLibraries(FolderPlan& plan, const fs::path& launcher) {
  const fs::path beside = launcher.parent_path();
  const fs::path installed = (beside / DEMI_LIBRARIES_FROM_LAUNCHER).lexically_normal();
  const fs::path server = beside.parent_path() / "lib/server";
  for (const fs::path& folder : {beside, server, installed}) {
    const fs::path library = folder / DEMI_LIBRARY_NAME;
    const fs::path libjvm = (folder == server ? folder : folder / DEMI_LIBJVM_FOLDER) / "libjvm.so";
    if (!fs::exists(library) || !fs::exists(libjvm)) continue;
    plan.entries.push_back({"lib/server" / library.filename(), EntryKind::Copy, library});
    plan.entries.push_back({"lib/server/libjvm.so", EntryKind::Copy, libjvm});
    return;
  }
  throw std::runtime_error(DEMI_LIBRARY_NAME " and " DEMI_LIBJVM_FOLDER "/libjvm.so are neither in " +
                           beside.string() + " nor in " + installed.string() +
                           ". Build the target libdemi, or install Demi whole");
}

FolderPlan planJdkFolder(const fs::path& base) {
  const fs::path launcher = Environment().executable();
  if (launcher.empty()) throw std::runtime_error("The launcher cannot find itself without /proc");
  FolderPlan plan{.recordName = kRecordName, .subfolders = {"bin", "lib", "lib/server"}};
  planLinks(plan, base);
  planLibraries(plan, launcher);
  planPrograms(plan, base, launcher);
  return plan;
}

}  // namespace

// Every start comes here, so a launcher of another name leaves before it asks for any file.
std::optional<JdkProgram> runningJdkProgram(const Environment& environment) {
  constexpr std::string_view kPrograms = "/bin/";
  const std::string path = environment.executable();
  const size_t homeEnd = path.rfind(kPrograms);
  if (homeEnd == std::string::npos) return std::nullopt;
  JdkProgram program{.home = path.substr(0, homeEnd),
                     .tool = findJdkTool(path.substr(homeEnd + kPrograms.size()))};
  if (program.tool == nullptr || !environment.exists(program.home + '/' + kRecordName)) return std::nullopt;
  return program;
}

void makeJdkFolder(const std::string& folder, const std::string& javaHome) try {
  const fs::path base = baseOf(javaHome);
  requireUsableAsHome(fs::weakly_canonical(fs::absolute(folder)), base);
  for (const fs::path& name : updateFolder(folder, planJdkFolder(base)))
    std::fprintf(stderr, "Warning: Kept %s, which Demi did not make\n", (folder / name).c_str());
  std::printf("JAVA_HOME=%s runs Demi on the class library in %s\n", fs::canonical(folder).c_str(),
              base.c_str());
} catch (const std::runtime_error& error) {
  throw LaunchError("Error: Could not make a JDK in " + folder + ": " + error.what());
}

}  // namespace demi
