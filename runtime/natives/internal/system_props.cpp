// The first values of the system properties.
#include <langinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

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
  ~EnvironmentLocale() { freelocale(locale_); }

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

// A constant of the class library's that says where a property goes among PlatformProperties.
using PropertyIndex = jdk::StaticField<JavaType::Int>;

struct LocaleIndices {
  PropertyIndex language;
  PropertyIndex country;
  PropertyIndex script;
  PropertyIndex variant;
};

// The array of values that the class library reads by position.
class PlatformProperties {
 public:
  explicit PlatformProperties(JavaThread& thread)
      : thread_(thread),
        values_(newObjectArray(thread, thread.vm.jdk()[jdk::kString],
                               getStatic(thread, jdk::kPlatformPropertyCount))) {}

  const Handle& values() const { return values_; }

  void set(PropertyIndex index, std::string_view value) const {
    if (!value.empty()) values_.setElement(getStatic(thread_, index), newStringFromUtf8(thread_, value));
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
  JavaThread& thread_;
  Handle values_;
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

void setUserProperties(JavaThread& thread, const PlatformProperties& properties) {
  const UserAccount user = findUserAccount(getuid()).value_or(UserAccount{.name = "?", .home = "?"});
  properties.set(jdk::kIndexOfUserName, user.name);
  properties.set(jdk::kIndexOfUserHome, user.home);
  std::array<char, PATH_MAX> directory;
  if (getcwd(directory.data(), directory.size()) == nullptr) {
    throwNew(thread, errors::kError, "Properties init: Could not determine current working directory.");
  }
  properties.set(jdk::kIndexOfUserDir, directory.data());
}

Handle platformProperties(JavaThread& thread) {
  const PlatformProperties properties(thread);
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
  setUserProperties(thread, properties);
  return properties.values();
}

// Names and values in turn. Of two with one name, the later counts.
Handle vmProperties(JavaThread& thread) {
  const Flags& flags = thread.vm.flags();
  std::vector<std::string> pairs;
  const auto add = [&](std::string_view name, std::string_view value) {
    pairs.emplace_back(name);
    pairs.emplace_back(value);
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
  return newStringArray(thread, pairs);
}

}  // namespace

DEMI_NATIVES(SystemProps, "jdk/internal/util/SystemProps$Raw") = {
    {"platformProperties", "()[Ljava/lang/String;", kNative<platformProperties>},
    {"vmProperties", "()[Ljava/lang/String;", kNative<vmProperties>},
};

}  // namespace demi
