#include "runtime/natives/internal/system_props.h"

#include <langinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <clocale>

#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/os/system_info.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// The locale that the environment names, or C if that is not installed. The host's own is left as it is.
class EnvironmentLocale : Pinned {
 public:
  EnvironmentLocale() : locale_(newlocale(LC_CTYPE_MASK | LC_MESSAGES_MASK, "", nullptr)) {
    if (locale_ == nullptr) locale_ = newlocale(LC_ALL_MASK, "C", nullptr);
  }
  // The C library reads a locale's files again unless one is still in use, so the last one is kept.
  ~EnvironmentLocale() {
    static constinit std::atomic<locale_t> last = nullptr;
    if (const locale_t older = last.exchange(locale_)) freelocale(older);
  }

  std::string_view name(int category) const { return nl_langinfo_l(NL_LOCALE_NAME(category), locale_); }
  std::string_view encoding() const {
    const std::string_view codeset = nl_langinfo_l(CODESET, locale_);
    return codeset == "EUC-JP" ? "EUC-JP-LINUX" : codeset;
  }

 private:
  locale_t locale_;
};

// What the "@modifier" of a locale's name means to Java.
struct LocaleModifier {
  std::string_view name;
  std::string_view script;
  std::string_view variant;
};
constexpr auto kLocaleModifiers = std::to_array<LocaleModifier>({
    {.name = "arabic", .script = "Arab"},
    {.name = "cyrillic", .script = "Cyrl"},
    {.name = "devanagari", .script = "Deva"},
    {.name = "iqtelif", .script = "Latn"},
    {.name = "latin", .script = "Latn"},
    {.name = "nynorsk", .variant = "NY"},
    {.name = "valencia", .variant = "valencia"},
});

using PropertyIndex = jdk::StaticField<JavaType::Int>;

struct LocaleIndices {
  PropertyIndex language;
  PropertyIndex country;
  PropertyIndex script;
  PropertyIndex variant;
};

class PlatformProperties {
 public:
  explicit PlatformProperties(PropertySources& sources) : values_(sources.ofPlatform) {}

  void set(PropertyIndex index, std::string_view value) const {
    if (!value.empty()) values_.push_back({.index = index, .value = std::string(value)});
  }

  // `name` is language[_COUNTRY][.encoding][@modifier].
  void setLocale(LocaleIndices indices, std::string_view name) const {
    if (name == "C" || name == "POSIX") name = "en_US";
    const std::string_view place = name.substr(0, name.find_first_of(".@"));
    const std::string_view language = place.substr(0, place.find('_'));
    set(indices.language, language == "C" ? "en" : language);
    if (language != place) set(indices.country, place.substr(language.size() + 1));
    for (const LocaleModifier& modifier : kLocaleModifiers) {
      if (name.substr(name.find('@') + 1) != modifier.name) continue;
      set(indices.script, modifier.script);
      set(indices.variant, modifier.variant);
    }
  }

 private:
  std::vector<PropertySources::OfPlatform>& values_;
};

void setLocaleProperties(const PlatformProperties& properties) {
  const EnvironmentLocale locale;
  properties.setLocale({jdk::kIndexOfDisplayLanguage, jdk::kIndexOfDisplayCountry, jdk::kIndexOfDisplayScript,
                        jdk::kIndexOfDisplayVariant},
                       locale.name(LC_MESSAGES));
  properties.setLocale({jdk::kIndexOfFormatLanguage, jdk::kIndexOfFormatCountry, jdk::kIndexOfFormatScript,
                        jdk::kIndexOfFormatVariant},
                       locale.name(LC_CTYPE));
  properties.set(jdk::kIndexOfNativeEncoding, locale.encoding());
  // File names and arguments are UTF-8 in every locale, as the natives take them.
  properties.set(jdk::kIndexOfSunJnuEncoding, "UTF-8");
  if (isatty(STDOUT_FILENO) != 0) properties.set(jdk::kIndexOfStdoutEncoding, locale.encoding());
  if (isatty(STDERR_FILENO) != 0) properties.set(jdk::kIndexOfStderrEncoding, locale.encoding());
}

void gatherFromPlatform(PropertySources& sources) {
  const PlatformProperties properties(sources);
  utsname system{};
  uname(&system);
  const std::string_view machine = system.machine;
  properties.set(jdk::kIndexOfOsName, system.sysname);
  properties.set(jdk::kIndexOfOsVersion, system.release);
  properties.set(jdk::kIndexOfOsArch, machine == "x86_64" ? "amd64" : machine);
  properties.set(jdk::kIndexOfFileSeparator, "/");
  properties.set(jdk::kIndexOfPathSeparator, ":");
  properties.set(jdk::kIndexOfLineSeparator, "\n");
  properties.set(jdk::kIndexOfJavaIoTmpdir, "/tmp");
  properties.set(jdk::kIndexOfSunArchDataModel, "64");
  properties.set(jdk::kIndexOfSunCpuEndian, "little");
  properties.set(jdk::kIndexOfSunIoUnicodeEncoding, "UnicodeLittle");
  setLocaleProperties(properties);
  const UserAccount user = recentAccountOfProcess().value_or(UserAccount{.name = "?", .home = "?"});
  properties.set(jdk::kIndexOfUserName, user.name);
  properties.set(jdk::kIndexOfUserHome, user.home);
}

// Of two with one name, the later counts.
void gatherFromVm(JavaThread& thread, PropertySources& sources) {
  const Flags& flags = thread.vm.flags();
  const auto add = [&](std::string_view name, std::string_view value) {
    sources.ofVm[std::string(name)] = value;
  };
  const std::string_view libraryPath =
      thread.vm.config().grants.environment ? environmentVariable("LD_LIBRARY_PATH") : "";
  add("java.home", flags.JavaHome);
  add("java.class.path", "");
  add("sun.boot.library.path", flags.JavaHome + "/lib");
  add("java.library.path",
      fmt::format("{0}{1}/usr/java/packages/lib:/usr/lib/{2}/jni:/lib/{2}:/usr/lib/{2}:/usr/lib/jni:"
                  "/usr/lib64:/lib64:/lib:/usr/lib",
                  libraryPath, libraryPath.empty() ? "" : ":", DEMI_LIBRARY_ARCHITECTURE));
  add("java.vm.info", flags.UseCompiler ? "mixed mode" : "interpreted mode");
  if (flags.UseCompiler && flags.TieredStopAtLevel != 0)
    add("sun.management.compiler", "Demi Tiered Compilers");
  add("jdk.debug", "release");
  // 25 would shape text through the foreign linker, with memory from malloc that would outlive the VM.
  if (thread.vm.jdk().isAtLeast(jdk::Version::Jdk25) && !thread.vm.config().ownsProcess)
    add("sun.font.layout.ffm", "false");
  // The JDK would start a carrier for each processor, and up to 256 when some are blocked. They are to leave
  // half of a host's limit to other threads.
  constexpr int64_t kMostCarriers = 256;
  if (thread.vm.jdk().isAtLeast(jdk::Version::Jdk21) && flags.MaxJavaThreads / 2 < kMostCarriers &&
      !thread.vm.config().properties.contains("jdk.virtualThreadScheduler.parallelism")) {
    add("jdk.virtualThreadScheduler.maxPoolSize",
        std::to_string(std::max<int64_t>(1, flags.MaxJavaThreads / 2)));
  }
  for (const auto& [name, value] : thread.vm.config().properties) add(name, value);

  // These are not the user's to set.
  add("java.vm.name", "Demi");
  add("java.vm.vendor", "The Demi project");
  add("java.vm.version", DEMI_VERSION);
  add("java.vm.specification.name", "Java Virtual Machine Specification");
  add("java.vm.specification.vendor", "Oracle Corporation");
  add("java.vm.specification.version", std::to_string(std::to_underlying(thread.vm.jdk().version())));
  add("sun.nio.MaxDirectMemorySize",
      flags.MaxDirectMemorySize == 0 ? "-1" : std::to_string(flags.MaxDirectMemorySize));
}

Handle platformProperties(JavaThread& thread) {
  const PropertySources& sources = gatherPropertySources(thread);
  Handle values =
      newObjectArray(thread, thread.vm.jdk()[jdk::kString], getStatic(thread, jdk::kPlatformPropertyCount));
  const auto set = [&](PropertyIndex index, std::string_view value) {
    values.setElement(getStatic(thread, index), newStringFromUtf8(thread, value));
  };
  for (const auto& [index, value] : sources.ofPlatform) set(index, value);
  set(jdk::kIndexOfUserDir, sources.workingFolder);
  return values;
}

// Names and values in turn.
Handle vmProperties(JavaThread& thread) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : gatherPropertySources(thread).ofVm)
    pairs.insert(pairs.end(), {name, value});
  return newStringArray(thread, pairs);
}

}  // namespace

const PropertySources& gatherPropertySources(JavaThread& thread) {
  PropertySources& sources = thread.vm.propertySources();
  if (!sources.workingFolder.empty()) return sources;
  std::array<char, PATH_MAX> folder;
  if (getcwd(folder.data(), folder.size()) == nullptr)
    throwNew(thread, errors::kError, "Properties init: Could not determine current working directory.");
  gatherFromPlatform(sources);
  gatherFromVm(thread, sources);
  sources.workingFolder = folder.data();
  return sources;
}

DEMI_NATIVES(SystemProps, "jdk/internal/util/SystemProps$Raw") = {
    {"platformProperties", "()[Ljava/lang/String;", kNative<platformProperties>},
    {"vmProperties", "()[Ljava/lang/String;", kNative<vmProperties>},
};

}  // namespace demi
