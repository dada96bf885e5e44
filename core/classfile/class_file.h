#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/classfile/access_flags.h"
#include "core/classfile/attributes.h"

namespace demi {

class Arena;

struct MemberInfo {
  AccessFlags access;
  Utf8 name;
  Utf8 descriptor;
  Attributes attributes;
};

// A class file's outline. Everything in it points into the file's bytes.
struct ClassFile {
  uint16_t minorVersion = 0;
  uint16_t majorVersion = 0;
  ConstantPool pool;
  AccessFlags access;
  uint16_t thisIndex = 0;
  uint16_t superIndex = 0;  // 0 for java.lang.Object
  std::vector<uint16_t> interfaceIndices;
  std::vector<MemberInfo> fields;
  std::vector<MemberInfo> methods;
  Attributes attributes;

  std::string_view name() const { return pool.className(thisIndex); }
  // The parser accepts that of the release it is given. Whether to allow it is for the VM's options to say.
  bool usesPreview() const;
};

// Why a class file was refused, and which LinkageError tells Java so.
class BadClassFile : public std::runtime_error {
 public:
  enum class Kind : uint8_t {
    Format,        // ClassFormatError
    Version,       // UnsupportedClassVersionError
    NotAClass,     // NoClassDefFoundError
    Verification,  // VerifyError
  };

  BadClassFile(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

enum class FormatChecks : uint8_t {
  Bounds,  // for the JDK's own classes and those that the VM generates
  All,
};

// Those on whose class libraries Demi runs, from the oldest.
inline constexpr std::array<uint16_t, 3> kSupportedReleases{17, 21, 25};

// `arena` receives the constant pool's index. `expectedName`, which may be empty, is for messages only.
// A file that is newer than `release` of Java is refused. Throws BadClassFile.
ClassFile parseClassFile(Bytes file, std::string_view expectedName, FormatChecks checks, Arena& arena,
                         uint16_t release = kSupportedReleases.back());

}  // namespace demi
