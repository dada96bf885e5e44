#pragma once

#include <fmt/core.h>

#include "core/classfile/byte_reader.h"
#include "core/classfile/class_file.h"

// Facts of the class-file format that the parser, the verifier and the writer share.
namespace demi {

inline constexpr uint32_t kClassMagic = 0xCAFEBABE;
inline constexpr uint32_t kMaxCodeLength = 65535;
inline constexpr uint32_t kMaxArgumentSlots = 255;
inline constexpr uint32_t kMaxDimensions = 255;
// The flags that a class can have. The format has the VM ignore all other bits.
inline constexpr uint16_t kClassFlagMask = 0x7631;

// The major version of the class files of a Java release.
constexpr uint16_t versionOfJava(uint16_t release) { return release + 44; }

// How many bytes follow a constant's tag, apart from a Utf8's text. 0 for an unknown tag.
constexpr uint32_t constantSizeOf(ConstantTag tag) {
  constexpr std::string_view kSizes{"\0\2\0\4\4\10\10\2\2\4\4\4\4\0\0\3\2\4\4\2\2", 21};
  return static_cast<size_t>(tag) < kSizes.size() ? kSizes[static_cast<size_t>(tag)] : 0;
}

constexpr bool takesTwoEntries(ConstantTag tag) {
  return tag == ConstantTag::Long || tag == ConstantTag::Double;
}

[[noreturn]] void throwBadClassFile(BadClassFile::Kind kind, fmt::string_view format,
                                    fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void throwFormatError(fmt::format_string<const Arguments&...> format,
                                   const Arguments&... arguments) {
  throwBadClassFile(BadClassFile::Kind::Format, format, fmt::make_format_args(arguments...));
}

[[noreturn]] void throwTruncatedClassFile();
// For the flags of a class, or of an entry in its InnerClasses attribute.
void refuseModuleFlag(uint16_t flags, uint16_t majorVersion, std::string_view className);

}  // namespace demi
