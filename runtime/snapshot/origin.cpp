#include "runtime/snapshot/origin.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "core/base/split.h"
#include "runtime/jdk/fresh.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/natives/internal/system_props.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/string_table.h"
#include "runtime/objects/strings.h"
#include "runtime/options/path_properties.h"
#include "runtime/options/vm_config.h"
#include "runtime/options/vm_options.h"
#include "runtime/os/canonical_path.h"
#include "runtime/snapshot/fresh_properties.h"
#include "runtime/snapshot/instances.h"

namespace demi {
namespace {

// What the API gives a VM whose host has named no class path.
constexpr std::string_view kNoClassPath = "/dev/null";

uint32_t hashOfLiteral(std::string_view text) {
  return static_cast<uint32_t>(std::hash<std::string_view>{}(text));
}

std::string_view classPathOf(const VmConfig& config) {
  const auto given = config.properties.find(std::string(kClassPathProperty));
  return given != config.properties.end() ? std::string_view(given->second) : "";
}

std::vector<std::string> canonicalEntriesOf(std::string_view classPath) {
  std::vector<std::string> entries;
  if (classPath.empty() || classPath == kNoClassPath) return entries;
  for (const std::string_view entry : splitAll(classPath, ':'))
    entries.push_back(canonicalPathOf(entry.empty() ? "." : std::string(entry)).text);
  return entries;
}

bool isModulePath(std::string_view name) {
  return name == kModulePathProperty || name == kUpgradePathProperty;
}

// Whoever has loaded such a class, or had the JDK opened to it, may have kept what no grant is asked for
// again.
bool mayHoldRawMemory(JavaThread& thread) {
  const VmConfig& config = thread.vm.config();
  if (!config.grants.rawMemory) return false;
  // For a manifest's Add-Opens or Add-Exports.
  const Class* modules = thread.vm.jdk().find(jdk::kModules);
  if (modules != nullptr &&
      (hasRun(*modules, jdk::kOpenToClassPath) || hasRun(*modules, jdk::kExportToClassPath)))
    return true;
  LoaderState& boot = thread.vm.classes().boot();
  return std::ranges::any_of(boot.classes, [&](const Class* type) {
    const Ref* module = boot.packages.find(packageOf(type->name));
    return module != nullptr && jdk::exposesRawMemory(boot.modules.nameOf(module));
  });
}

std::vector<uint32_t> literalsOf(JavaThread& thread) {
  std::vector<uint32_t> hashes;
  thread.vm.strings().forEach([&](BareRef string) {
    const std::string text = toUtf8(thread, Handle(thread, string));
    if (text.contains('.')) hashes.push_back(hashOfLiteral(text));
  });
  std::ranges::sort(hashes);
  return hashes;
}

}  // namespace

FileStamp FileStamp::of(const struct stat& status) {
  return {.size = status.st_size, .seconds = status.st_mtim.tv_sec, .nanos = status.st_mtim.tv_nsec};
}

std::optional<FileStamp> FileStamp::of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(of(status)) : std::nullopt;
}

std::string describePlatform(const PropertySources& sources) {
  std::string text;
  for (const auto& [index, value] : sources.ofPlatform)
    text += fmt::format("{}={}\n", std::to_underlying(index.id), value);
  return text;
}

void Origin::save(JavaThread& thread, SnapshotWriter& out, bool isBoot, std::vector<StampedFile> files) {
  const VmConfig& config = thread.vm.config();
  out.put(isBoot);
  out.put(config.enablesPreview);
  out.put(config.runsFinalizers);
  out.put(mayHoldRawMemory(thread));
  out.putText(config.flags.JavaHome);
  out.put(FileStamp::of(thread.vm.classes().imageStatus()));
  const LoadedJdk& known = thread.vm.jdk();
  const PropertyMap properties =
      readProperties(thread, mirrorOf(thread, known[jdk::kMiscVm]).get<Handle>(known[jdk::kFirstProperties]));
  out.put(properties.size());
  for (const auto& [name, value] : properties) {
    out.putText(name);
    out.putText(toUtf8(thread, value));
  }
  const PropertySources& sources = thread.vm.propertySources();
  out.putText(describePlatform(sources));
  out.put(sources.ofVm.size());
  for (const auto& [name, value] : sources.ofVm) {
    out.putText(name);
    out.putText(value);
  }
  std::string classPath;
  for (const std::string& entry : canonicalEntriesOf(classPathOf(config))) {
    classPath.append(classPath.empty() ? "" : ":").append(entry);
    // The class library never looks again for an entry that it has missed.
    if (!FileStamp::of(entry))
      files.push_back({.path = entry, .stamp = {.size = FileStamp::kAbsent}, .mayGo = true});
  }
  out.putText(classPath);
  out.put(files.size());
  for (const auto& [path, stamp, mayGo] : files) {
    out.putText(path);
    out.put(stamp);
    out.put(mayGo);
  }
  out.putArray(isBoot ? literalsOf(thread) : std::vector<uint32_t>());
}

Origin::Origin(SnapshotReader in)
    : isBoot(in.take<bool>()),
      enablesPreview(in.take<bool>()),
      runsFinalizers(in.take<bool>()),
      hasUsedRawMemory(in.take<bool>()),
      javaHome(in.takeText()),
      image(in.take<FileStamp>()),
      properties(in.take<size_t>()) {
  for (Property& each : properties) each = {.name = in.takeText(), .value = in.takeText()};
  platform = in.takeText();
  propertiesOfVm.resize(in.take<size_t>());
  for (Property& each : propertiesOfVm) each = {.name = in.takeText(), .value = in.takeText()};
  classPath = in.takeText();
  files.resize(in.take<size_t>());
  for (StampedFile& file : files)
    file = {.path = std::string(in.takeText()), .stamp = in.take<FileStamp>(), .mayGo = in.take<bool>()};
  literals = in.takeArray<const uint32_t>();
}

std::optional<std::string_view> Origin::property(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &Property::name);
  return found != properties.end() ? std::optional(found->value) : std::nullopt;
}

void Origin::requireSameFiles() const {
  for (const auto& [path, stamp, mayGo] : files) {
    const std::optional now = FileStamp::of(path);
    if (now ? now->matches(stamp) : mayGo) continue;
    const char* change = stamp.size == FileStamp::kAbsent ? "appeared" : "changed";
    throw SnapshotError(fmt::format("{} has {} since it was saved", path, now ? change : "gone"));
  }
}

void Origin::requireSameJdk(const VmConfig& config) const {
  if (config.flags.JavaHome != javaHome)
    throw SnapshotError(
        fmt::format("it was saved on the JDK in {}, not in {}", javaHome, config.flags.JavaHome));
  const std::optional now = FileStamp::of(config.flags.JavaHome + "/lib/modules");
  if (!now || !now->matches(image))
    throw SnapshotError(fmt::format("the JDK in {} has changed since it was saved", javaHome));
}

// A module's files are opened as they are needed, by the name that the path had for them.
void Origin::requireSameModulePath(std::string_view name, std::string_view given) const {
  const std::string_view saved = property(name).value_or("");
  const std::string_view folder = property(jdk::kWorkingFolderProperty).value_or("");
  const auto isRelative = [](std::string_view entry) { return !entry.starts_with('/'); };
  if (std::ranges::any_of(splitAll(saved, ':'), isRelative) && canonicalPathOf(".").text != folder)
    throw SnapshotError(
        fmt::format("it was saved with {}, relative to {}", optionThatSets(name, saved), folder));
  if (canonicalEntriesOf(saved) != canonicalEntriesOf(given))
    throw SnapshotError("it was saved with " + optionThatSets(name, saved));
}

bool Origin::hasUnusedClassPath() const {
  return property(kClassPathProperty) == "." && std::ranges::none_of(files, [&](const StampedFile& file) {
           return file.path.starts_with(classPath);
         });
}

void Origin::adapt(VmConfig& config) const {
  const auto requireSame = [](bool saved, bool now, std::string_view option) {
    if (saved != now)
      throw SnapshotError(fmt::format("it was saved {} {}", saved ? "with" : "without", option));
  };
  requireSame(enablesPreview, config.enablesPreview, "--enable-preview");
  requireSame(!runsFinalizers, !config.runsFinalizers, "--finalization=disabled");
  if (hasUsedRawMemory && !config.grants.rawMemory)
    throw SnapshotError("its code has used the grant DEMI_GRANT_RAW_MEMORY, which this VM lacks");

  const auto isOfBoot = [](std::string_view name) {
    return name.starts_with(jdk::kModulePropertyPrefix) || name == kBootClassPathProperty;
  };
  for (const auto& [name, value] : config.properties) {
    if (isModulePath(name) && property(name)) continue;
    if ((isOfBoot(name) || std::ranges::count(jdk::kSettledProperties, name) != 0) && property(name) != value)
      throw SnapshotError("it was saved without " + optionThatSets(name, value));
  }
  for (const auto& [name, value] : properties) {
    const auto given = config.properties.find(std::string(name));
    if (isModulePath(name))
      requireSameModulePath(name, given != config.properties.end() ? given->second : value);
    if (!isOfBoot(name) || given != config.properties.end()) continue;
    // Such an option may have opened the JDK, which is as good as that grant.
    if (!config.grants.rawMemory) throw SnapshotError("it was saved with " + optionThatSets(name, value));
    config.properties.emplace(name, value);
  }

  // The launcher's default is the working folder.
  const std::string_view given = classPathOf(config);
  if (hasUnusedClassPath()) return;
  if (given.empty() || given == kNoClassPath || (given == "." && property(kClassPathProperty) != ".")) {
    if (!classPath.empty()) config.properties[std::string(kClassPathProperty)] = classPath;
    return;
  }
  const std::vector saved = canonicalEntriesOf(classPath);
  const std::vector now = canonicalEntriesOf(given);
  if (std::ranges::mismatch(saved, now).in1 != saved.end())
    throw SnapshotError(
        fmt::format("it was saved with the class path {}, with which this one does not begin", classPath));
}

std::vector<std::string> Origin::addedClassPath(const VmConfig& config) const {
  if (classPathOf(config) == classPath) return {};
  std::vector entries = canonicalEntriesOf(classPathOf(config));
  const size_t saved = classPath.empty() ? 0 : std::ranges::count(classPath, ':') + 1;
  entries.erase(entries.begin(), entries.begin() + static_cast<ptrdiff_t>(std::min(saved, entries.size())));
  return entries;
}

std::string_view Origin::findMisfitProperty(const VmConfig& config) const {
  for (const auto& [name, value] : config.properties) {
    if (!jdk::isRefreshed(name, value) && std::ranges::binary_search(literals, hashOfLiteral(name)) &&
        property(name) != value)
      return name;
  }
  return "";
}

}  // namespace demi
