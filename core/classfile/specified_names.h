#pragma once

#include <string_view>

// The names to which the JVM specification itself gives a meaning, and which are therefore the same in
// every JDK. All other names from the JDK are in runtime/jdk/.
namespace demi {

inline constexpr std::string_view kObjectClassName = "java/lang/Object";
inline constexpr std::string_view kClassClassName = "java/lang/Class";
inline constexpr std::string_view kStringClassName = "java/lang/String";
inline constexpr std::string_view kCloneableClassName = "java/lang/Cloneable";
inline constexpr std::string_view kSerializableClassName = "java/io/Serializable";
inline constexpr std::string_view kMethodHandleClassName = "java/lang/invoke/MethodHandle";
inline constexpr std::string_view kMethodTypeClassName = "java/lang/invoke/MethodType";
inline constexpr std::string_view kThrowableClassName = "java/lang/Throwable";
inline constexpr std::string_view kErrorClassName = "java/lang/Error";
inline constexpr std::string_view kVirtualMachineErrorClassName = "java/lang/VirtualMachineError";
inline constexpr std::string_view kOutOfMemoryErrorClassName = "java/lang/OutOfMemoryError";
inline constexpr std::string_view kStringDescriptor = "Ljava/lang/String;";
inline constexpr std::string_view kCloneName = "clone";
inline constexpr std::string_view kBaseModule = "java.base";

}  // namespace demi
