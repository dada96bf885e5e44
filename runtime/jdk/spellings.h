#pragma once

#include <string_view>

// Names in the JDK that have no row, because they are not of one class or one member.
namespace demi::jdk {

// These modules hand raw memory to any code: through Unsafe, through constructors that skip access checks, as
// foreign addresses, or as vectors whose bounds checks a property turns off. The module system seals all
// other ways.
constexpr bool exposesRawMemory(std::string_view module) {
  return module == "jdk.unsupported" || module == "jdk.incubator.foreign" || module == "jdk.incubator.vector";
}

// Packages, and the beginnings of the names of the classes in them.
inline constexpr std::string_view kLangPackage = "java/lang";
inline constexpr std::string_view kInvokePrefix = "java/lang/invoke/";
inline constexpr std::string_view kReflectionPrefix = "jdk/internal/reflect/";
// Only the JDK's own loaders may define a class or a package here.
inline constexpr std::string_view kReservedPackage = "java";
inline constexpr std::string_view kReservedPrefix = "java/";

// HotSpot's Unsafe means to throw this class, which does not exist, and so throws NoClassDefFoundError.
inline constexpr std::string_view kMissingInvalidClassException = "java/lang/InvalidClassException";

// Methods that any class may declare, and that the JDK gives a meaning to.
struct MethodSpelling {
  std::string_view name;
  std::string_view descriptor;
};
inline constexpr MethodSpelling kMainMethod{.name = "main", .descriptor = "([Ljava/lang/String;)V"};
inline constexpr MethodSpelling kMainMethodWithoutArguments{.name = "main", .descriptor = "()V"};
inline constexpr MethodSpelling kFinalizeMethod{.name = "finalize", .descriptor = "()V"};
inline constexpr MethodSpelling kWriteReplaceMethod{.name = "writeReplace",
                                                    .descriptor = "()Ljava/lang/Object;"};
inline constexpr MethodSpelling kWriteObjectMethod{.name = "writeObject",
                                                   .descriptor = "(Ljava/io/ObjectOutputStream;)V"};
inline constexpr MethodSpelling kReadObjectMethod{.name = "readObject",
                                                  .descriptor = "(Ljava/io/ObjectInputStream;)V"};
// With any descriptor.
inline constexpr std::string_view kFillInStackTraceName = "fillInStackTrace";

// Methods that the VM writes in place of the JDK's method handles. No class file may use these names.
inline constexpr std::string_view kSwitchCodeName = "<switch>";
inline constexpr std::string_view kAccessorCodeName = "<access>";

// The descriptors of a Throwable's usual constructors.
inline constexpr std::string_view kWithoutMessage = "()V";
inline constexpr std::string_view kWithMessage = "(Ljava/lang/String;)V";

}  // namespace demi::jdk
