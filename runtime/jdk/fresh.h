#pragma once

#include <algorithm>
#include <array>

#include "core/model/class.h"
#include "runtime/jdk/rows.h"

// What the class library holds that belongs to one run, and so must be fresh in a VM from a snapshot.
namespace demi::jdk {

// Their initializers may run again. So the compiler folds none of their statics.
inline constexpr std::array kInitializedAgain{
    kThreadIdentifiers, kStaticProperty, kLibraryPaths,   kProcessEnvironment, kFilePermission,
    kProcessHandle,     kTempDirectory,  kTempFileHelper, kRemoteUid,          kRemoteVmId};

// So may these. They read properties, and a plain boot leaves them to the program, so the boot snapshot does.
inline constexpr std::array kInitializedByProgram{kZipFile, kJarFile, kJarIndex, kSignatureVerifier,
                                                  kSecurityDebug};

inline bool isInitializedAgain(const Class& type) {
  const auto isThis = [&](ClassRow row) { return row.matches(type); };
  return type.isInBootModule && (std::ranges::any_of(kInitializedAgain, isThis) ||
                                 std::ranges::any_of(kInitializedByProgram, isThis));
}

// The order of Set.of and Map.of differs from run to run, from the boot snapshot too.
inline bool isOrderOfSets(const Field& field) {
  return kSetOrderSalt.matches(field) || kSetOrderIsReversed.matches(field);
}

// Each is an array of bytes, which gets random ones.
inline constexpr std::array kSecureSeeds{kSha1RandomState, kHashRandomValue, kHashRandomConstant,
                                         kHmacRandomValue, kHmacRandomKey,   kCipherRandomValue,
                                         kCipherRandomKey};
// Each says how much is left of what a generator has made ahead, and becomes 0.
inline constexpr std::array kSecureLeftovers{kRandomDevicesBuffered, kSha1RandomUsed};

// Buffers, their cleaners and the scratch memory of channels and file systems all call it so.
inline bool holdsAddress(const Field& field) {
  return field.holder->isInBootModule && field.type == JavaType::Long && !field.access.isStatic() &&
         (field.name() == "address" || field.name() == "allocationAddress");
}

// Whether it is of the code that finds and calls a main method.
inline bool isOfLauncher(const Class& type) {
  return type.name.starts_with("sun/launcher/") || type.name.starts_with("com/sun/tools/javac/launcher/");
}

// Whether it is of a pool or a timer, which count on their threads.
inline bool runsTasks(const Class& type) {
  return type.name.starts_with("java/util/concurrent/") || type.name == "java/util/TimerThread";
}

// The boot acts on these once and for all.
inline constexpr auto kSettledProperties =
    std::to_array<std::string_view>({"java.security.manager", "java.system.class.loader", "line.separator"});
inline constexpr std::string_view kWorkingFolderProperty = "user.dir";
inline constexpr std::string_view kTimeZoneProperty = "user.timezone";
inline constexpr std::string_view kEncodingProperty = "file.encoding";
inline constexpr std::string_view kTemporaryFolderProperty = "java.io.tmpdir";
inline constexpr std::string_view kUserPropertyPrefix = "user.";
// Every module option becomes such a property.
inline constexpr std::string_view kModulePropertyPrefix = "jdk.module.";
// The class library keeps these from System.getProperties.
inline constexpr auto kHiddenProperties = std::to_array<std::string_view>(
    {"sun.nio.MaxDirectMemorySize", "sun.nio.PageAlignDirectMemory", "java.lang.Integer.IntegerCache.high",
     "sun.java.launcher.diag", "jdk.boot.class.path.append"});

constexpr std::string_view encodingPropertyOf(bool isError, Version version) {
  const std::string_view name = isError ? "sun.stderr.encoding" : "sun.stdout.encoding";
  return version == Version::Jdk17 ? name : name.substr(name.find('.') + 1);
}

// No class keeps a copy of these.
constexpr bool isOfCommand(std::string_view name) {
  return name.starts_with("sun.java.") || name == "java.class.path";
}
constexpr bool isLibraryPath(std::string_view name) { return name.ends_with(".library.path"); }
// The class library derives defaults from these, or puts its own values in their places.
constexpr bool bearsOnOthers(std::string_view name) {
  return name.starts_with(kUserPropertyPrefix) || name.ends_with(".encoding") ||
         (name.starts_with("java.") && !name.ends_with(".path"));
}

// Whether all that the boot makes of a property is made again from a new value. The boot can only have the
// character sets of java.base, so it is left to deal with any but one.
constexpr bool isRefreshed(std::string_view name, std::string_view value) {
  if (name.ends_with(".encoding")) return value == "UTF-8";
  return name.starts_with(kUserPropertyPrefix) || name == "java.class.path" || name == "java.library.path" ||
         name == kTemporaryFolderProperty;
}

// How the packages of the JDK's own classes begin.
inline constexpr auto kPackageRoots = std::to_array<std::string_view>({"java", "jdk", "sun", "com.sun"});

}  // namespace demi::jdk
