#include "runtime/options/vm_options.h"

#include <algorithm>

#include "core/base/split.h"
#include "core/classfile/specified_names.h"
#include "runtime/options/foreign_options.h"
#include "runtime/options/java_home.h"
#include "runtime/options/newer_options.h"
#include "runtime/options/option_files.h"
#include "runtime/options/path_properties.h"

namespace demi {
namespace {

struct OptionAlias {
  std::string_view option;
  std::string_view meaning;
};

constexpr auto kOptionAliases = std::to_array<OptionAlias>({
    {"-Xint", "-XX:-UseCompiler"},
    {"-Xmixed", "-XX:+UseCompiler"},
    {"-Xbatch", "-XX:-BackgroundCompilation"},
    {"-Xnoclassgc", "-XX:-ClassUnloading"},
    {"-Xrs", "-XX:+ReduceSignalUsage"},
    {"-Xlog", "-Xlog:all"},
    {"-verbose", "-Xlog:class+load,class+unload"},
    {"-verbose:class", "-Xlog:class+load,class+unload"},
    {"-verbose:gc", "-Xlog:gc"},
    {"-verbosegc", "-Xlog:gc"},
    {"-noclassgc", "-XX:-ClassUnloading"},
    {"-verifyremote", "-Xverify:remote"},
    {"-Xfuture", "-Xverify:all"},
    {"-Xdiag", "-Dsun.java.launcher.diag=true"},
    {"--show-module-resolution", "-Djdk.module.showModuleResolution=true"},
    {"--validate-modules", "-Djdk.module.validation=true"},
    {"-Xshare:auto", "-XX:+UseSharedSpaces"},
    {"-Xshare:on", "-XX:+UseSharedSpaces"},
    {"-Xshare:off", "-XX:-UseSharedSpaces"},
    {"-XX:+AggressiveHeap", "-XX:MaxRAMPercentage=50"},
});

// Other names for the options that end in a value.
constexpr auto kPrefixAliases = std::to_array<OptionAlias>({
    {"-mx", "-Xmx"},
    {"-ms", "-Xms"},
    {"-ss", "-Xss"},
    {"-Xmaxjitcodesize", "-XX:ReservedCodeCacheSize="},
    {"-XX:DefaultMaxRAMFraction=", "-XX:MaxRAMFraction="},
});

// The class library takes these from system properties. Those that end in a dot are numbered.
constexpr auto kModuleOptions = std::to_array<OptionAlias>({
    {"--module-path", kModulePathProperty},
    {"--upgrade-module-path", kUpgradePathProperty},
    {"--patch-module", kPatchPropertyPrefix},
    {"--limit-modules", "jdk.module.limitmods"},
    {"--add-modules", "jdk.module.addmods."},
    {"--add-reads", "jdk.module.addreads."},
    {"--add-exports", "jdk.module.addexports."},
    {"--add-opens", "jdk.module.addopens."},
    {"--enable-native-access", "jdk.module.enable.native.access."},
});

std::string withoutAlias(std::string_view option) {
  const auto* alias = std::ranges::find(kOptionAliases, option, &OptionAlias::option);
  if (alias != kOptionAliases.end()) return std::string(alias->meaning);
  for (const auto& [prefix, meaning] : kPrefixAliases) {
    if (std::string_view value = option; skipPrefix(value, prefix) && parseSize(value))
      return fmt::format("{}{}", meaning, value);
  }
  return std::string(option);
}

class VmOptionParser {
 public:
  explicit VmOptionParser(std::span<const std::string> options) {
    // This one also covers the options before it.
    for (const std::string& option : options) {
      if (option == "-XX:+IgnoreUnrecognizedVMOptions" || option == "-XX:-IgnoreUnrecognizedVMOptions") {
        result_.ignoresUnknown = option.contains('+');
      }
    }
    for (const std::string& option : options) {
      parse(withoutAlias(option));
      // These describe the launch. A program that starts a VM like its own does not want them.
      if (!isOneOf(splitOnce(option, '=').first,
                   "-Djava.class.path -Dsun.java.command -Dsun.java.launcher -Dsun.java.launcher.mode")) {
        result_.config.options.push_back(option);
      }
    }
    applyImplications();
    checkTogether();
    if (!flags().PrintWarnings) result_.warnings.clear();
  }

  VmOptions take() { return std::move(result_); }

 private:
  Flags& flags() { return result_.config.flags; }

  void parse(std::string_view option) {
    if (parseProperty(option) || parseMemorySize(option) || parseLogging(option) || parseAssertions(option) ||
        parseVerification(option) || parseModuleOption(option) || parseBootClassPath(option) ||
        parsePreview(option) || parseNewerOption(option) || isFulfilledOption(option)) {
      return;
    }
    const std::string_view missing = missingFeatureFor(option);
    if (!missing.empty() && !(result_.ignoresUnknown && option.starts_with("-XX:")))
      throw BadOption(fmt::format("Demi does not support {}: {}", missing, option));
    if (!missing.empty() || isForeignTuningOption(option)) {
      result_.warnings.push_back(fmt::format("Ignoring option {}; it has no effect on this VM", option));
    } else if (!parseFlag(option) && !result_.ignoresUnknown) {
      throw BadOption(fmt::format("Unrecognized option: {}", option));
    }
  }

  bool parseProperty(std::string_view option) {
    if (!skipPrefix(option, "-D")) return false;
    const auto [name, value] = splitOnce(option, '=');
    result_.config.properties[std::string(name)] = value;
    if (isOneOf(name,
                "com.sun.management.jmxremote.port com.sun.management.config.file "
                "com.sun.management.agent.class") &&
        !std::exchange(result_.config.startsManagementAgent, true)) {
      parseModuleOption("--add-modules=jdk.management.agent");
    }
    if (name == "java.compiler" && (value.empty() || isOneOf(value, "NONE none")))
      parseFlag("-XX:-UseCompiler");
    return true;
  }

  bool parseFlag(std::string_view option) {
    std::string_view setting = option;
    if (!skipPrefix(setting, "-XX:")) return false;
    if (findFlag(flagNameIn(setting)) == nullptr && result_.ignoresUnknown) return false;
    result_.config.givenFlags.push_back(&applyFlagSetting(flags(), setting));
    return true;
  }

  void setFlag(std::string_view name, int64_t value) { parseFlag(fmt::format("-XX:{}={}", name, value)); }

  bool parseMemorySize(std::string_view option) {
    const auto sizeIn = [&](std::string_view what, int64_t minimum) {
      const auto size = parseSize(option.substr(std::string_view("-Xmx").size()));
      if (!size || *size < minimum) throw BadOption(fmt::format("Invalid {} size: {}", what, option));
      return *size;
    };
    if (option.starts_with("-Xmx")) {
      setFlag("MaxHeapSize", withinHeapLimit(option, sizeIn("maximum heap", 1)));
    } else if (option.starts_with("-Xms")) {
      setFlag("InitialHeapSize", withinHeapLimit(option, sizeIn("initial heap", 0)));
    } else if (option.starts_with("-Xmn")) {
      const int64_t size = withinHeapLimit(option, sizeIn("initial young generation", 1));
      setFlag("NewSize", size);
      setFlag("MaxNewSize", size);
    } else if (option.starts_with("-Xss")) {
      const auto bytes = static_cast<size_t>(sizeIn("thread stack", 0));
      if (bytes > kGB)
        throw BadOption(fmt::format(
            "Invalid thread stack size: {}\nThe specified size exceeds the maximum representable size.",
            option));
      setFlag("ThreadStackSize", static_cast<int64_t>(alignUp(bytes, kKB) / kKB));
    } else {
      return false;
    }
    return true;
  }

  int64_t withinHeapLimit(std::string_view option, int64_t size) {
    const int64_t limit = findFlag("MaxHeapSize")->maximum;
    if (size > limit)
      result_.warnings.push_back(fmt::format("Reducing {} to {}g, the largest heap", option, limit / kGB));
    return std::min(size, limit);
  }

  bool parseLogging(std::string_view option) {
    std::string_view text = option;
    const bool isGcFile = skipPrefix(text, "-Xloggc:");
    if (!isGcFile && !skipPrefix(text, "-Xlog:")) return false;
    if (isGcFile) gcLogOutput_ = fmt::format(":file=\"{}\"", text);
    try {
      result_.logging.apply(isGcFile ? "gc" + gcLogOutput_ : std::string(text), result_.warnings);
    } catch (const BadOption& error) {
      throw BadOption(fmt::format("{}\nInvalid -Xlog option '{}', see -Xlog:help.", error.what(), option));
    }
    return true;
  }

  bool parseAssertions(std::string_view option) {
    const bool enables = option.starts_with("-e");
    if (isOneOf(option, "-esa -dsa -enablesystemassertions -disablesystemassertions")) {
      result_.config.systemAssertions = enables;
      return true;
    }
    const auto [name, pattern] = splitOnce(option, ':');
    if (!isOneOf(name, "-ea -da -enableassertions -disableassertions")) return false;
    result_.config.assertions.push_back({.pattern = std::string(pattern), .enabled = enables});
    return true;
  }

  bool parseVerification(std::string_view option) {
    const bool isNone = isOneOf(option, "-noverify -Xverify:none");
    const bool isAll = isOneOf(option, "-verify -Xverify -Xverify:all");
    if (!isNone && !isAll && option != "-Xverify:remote") return false;
    if (isNone) result_.warnings.push_back(fmt::format("With {}, a damaged class can crash the VM", option));
    flags().BytecodeVerificationRemote = !isNone;
    flags().BytecodeVerificationLocal = isAll;
    result_.config.givenFlags.push_back(findFlag("BytecodeVerificationRemote"));
    result_.config.givenFlags.push_back(findFlag("BytecodeVerificationLocal"));
    return true;
  }

  bool parseModuleOption(std::string_view option) {
    const auto [name, value] = splitOnce(option, '=');
    const auto* found = std::ranges::find(kModuleOptions, name, &OptionAlias::option);
    if (found == kModuleOptions.end() || name == option) return false;
    if (found->meaning == kPatchPropertyPrefix) checkPatch(value);
    std::string property(found->meaning);
    if (property.ends_with('.'))
      property += std::to_string(moduleOptionCounts_[found - kModuleOptions.begin()]++);
    result_.config.properties[property] = value;
    return true;
  }

  // The class library checks the rest, but by then it has been loaded from java.base.
  void checkPatch(std::string_view patch) {
    if (!patch.contains('=')) throw BadOption("Missing '=' in --patch-module specification");
    if (splitOnce(patch, '=').first == kBaseModule && std::exchange(patchesBase_, true))
      throw BadOption(fmt::format("Cannot specify {} more than once to --patch-module", kBaseModule));
  }

  bool parseBootClassPath(std::string_view option) {
    const auto [name, entries] = splitOnce(option, ':');
    if (name == option) return false;
    if (isOneOf(name, "-Xbootclasspath -Xbootclasspath/p"))
      throw BadOption(fmt::format("{} is no longer a supported option.", name));
    if (name != "-Xbootclasspath/a") return false;
    if (entries.empty()) return true;
    std::string& path = result_.config.properties[std::string(kBootClassPathProperty)];
    path.append(path.empty() ? "" : ":").append(entries);
    return true;
  }

  bool parsePreview(std::string_view option) {
    if (option != "--enable-preview") return false;
    result_.config.enablesPreview = true;
    return true;
  }

  bool parseNewerOption(std::string_view option) {
    if (!isNewerOption(option)) return false;
    result_.newer.emplace_back(option);
    return true;
  }

  bool isGiven(std::string_view name) const {
    return std::ranges::count(result_.config.givenFlags, name, &FlagInfo::name) != 0;
  }

  // What some flags mean for others, in whichever order they came.
  void applyImplications() {
    Flags& given = flags();
    const auto takeFraction = [&](const std::string& name, int64_t fraction, double& percentage) {
      if (isGiven(name + "Fraction") && !isGiven(name + "Percentage"))
        percentage = 100 / static_cast<double>(fraction);
    };
    takeFraction("MaxRAM", given.MaxRAMFraction, given.MaxRAMPercentage);
    takeFraction("MinRAM", given.MinRAMFraction, given.MinRAMPercentage);
    takeFraction("InitialRAM", given.InitialRAMFraction, given.InitialRAMPercentage);
    if (given.UseEpsilonGC && !isGiven("ExitOnOutOfMemoryError")) given.ExitOnOutOfMemoryError = true;
    if (isGiven("AutoBoxCacheMax"))
      result_.config.properties["java.lang.Integer.IntegerCache.high"] =
          std::to_string(given.AutoBoxCacheMax);
    if (given.PrintGC || given.PrintGCDetails)
      result_.logging.apply((given.PrintGCDetails ? "gc*" : "gc") + gcLogOutput_, result_.warnings);
    result_.logging.printsToStandardError = given.DisplayVMOutputToStderr;
  }

  void checkTogether() {
    constexpr int64_t kSmallestStackKb = 136;
    constexpr size_t kSmallestHeap = 2 * kMB;
    Flags& given = flags();
    if (given.ThreadStackSize == 0) given.ThreadStackSize = Flags().ThreadStackSize;
    if (given.ThreadStackSize < kSmallestStackKb) {
      throw BadOption(fmt::format("The Java thread stack size specified is too small. Specify at least {}k",
                                  kSmallestStackKb));
    }
    if (given.MaxHeapSize == 0) return;
    if (given.MaxHeapSize < kSmallestHeap) throw BadOption("Too small maximum heap");
    if (given.InitialHeapSize > given.MaxHeapSize)
      throw BadOption("Initial heap size set to a larger value than the maximum heap size");
  }

  VmOptions result_;
  bool patchesBase_ = false;
  std::string gcLogOutput_;  // the file of -Xloggc, as -Xlog takes it
  std::array<size_t, kModuleOptions.size()> moduleOptionCounts_{};
};

}  // namespace

VmOptions parseVmOptions(std::span<const std::string> options) {
  return VmOptionParser(expandOptionFiles(options)).take();
}

void settleJdk(VmOptions& options) {
  std::string warning = chooseJdk(options.config);
  if (!warning.empty() && options.config.flags.PrintWarnings) options.warnings.push_back(std::move(warning));
  for (const std::string& option : options.newer)
    applyNewerOption(option, options.ignoresUnknown, options.config);
}

std::string optionThatSets(std::string_view property, std::string_view value) {
  const auto* found = std::ranges::find_if(
      kModuleOptions, [&](const OptionAlias& alias) { return property.starts_with(alias.meaning); });
  return found != kModuleOptions.end() ? fmt::format("{}={}", found->option, value)
                                       : fmt::format("-D{}={}", property, value);
}

}  // namespace demi
