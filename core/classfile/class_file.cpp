// The outline of a class file: one pass that finds where everything lies, and copies nothing.
#include "core/classfile/class_file.h"

#include <algorithm>

#include "core/base/arena.h"
#include "core/classfile/format.h"
#include "core/classfile/format_checks.h"
#include "core/classfile/specified_names.h"

namespace demi {
namespace {

// The format has the VM ignore all other bits.
constexpr uint16_t kFieldFlagMask = 0x50df;
constexpr uint16_t kMethodFlagMask = 0x1dff;

class OutlineParser {
 public:
  OutlineParser(Bytes bytes, std::string_view expectedName, uint16_t release)
      : release_(release),
        bytes_(bytes),
        in_(bytes, throwTruncatedClassFile),
        name_(expectedName.empty() ? "<Unknown>" : expectedName) {}

  ClassFile parse(FormatChecks checks, Arena& arena) {
    parseVersion();
    parseConstants(arena);
    parseHierarchy();
    const uint8_t* members = in_.position();
    parseMembers(file_.fields, kFieldFlagMask);
    parseMembers(file_.methods, kMethodFlagMask);
    file_.attributes = skipAttributes();
    if (checks == FormatChecks::All) checkFormat(file_, {members, in_.position()});
    if (in_.left() != 0) throwFormatError("Extra bytes at the end of class file {}", name_);
    simplifyInitializerFlags();
    return std::move(file_);
  }

 private:
  void parseVersion() {
    const uint32_t magic = in_.u4();
    file_.minorVersion = in_.u2();
    file_.majorVersion = in_.u2();
    if (magic != kClassMagic) throwFormatError("Incompatible magic value {} in class file {}", magic, name_);

    if (file_.majorVersion > versionOfJava(release_)) refuseNewerVersion();
    if (file_.majorVersion < versionOfJava(1)) {
      refuseVersion("{} (class file version {}.{}) was compiled with an invalid major version");
    }
    if (file_.majorVersion < versionOfJava(12) || file_.minorVersion == 0) return;
    if (!file_.usesPreview())
      refuseVersion("{} (class file version {}.{}) was compiled with an invalid non-zero minor version");
    if (file_.majorVersion != versionOfJava(release_)) {
      refuseVersion(
          "{} (class file version {}.{}) was compiled with preview features that are unsupported. This "
          "version of the Java Runtime only recognizes preview features for class file version {}.65535");
    }
  }

  [[noreturn]] void refuseNewerVersion() const {
    const auto* enough = std::ranges::find_if(
        kSupportedReleases, [&](uint16_t release) { return versionOfJava(release) >= file_.majorVersion; });
    refuseVersion(
        "{} has been compiled by a more recent version of the Java Runtime (class file version {}.{}), "
        "this version of the Java Runtime only recognizes class file versions up to {}.0. "
        "Compile it with --release {}{}",
        enough == kSupportedReleases.end()
            ? ""
            : fmt::format(", or choose JDK {} with JAVA_HOME or -XX:JavaHome", *enough));
  }

  [[noreturn]] void refuseVersion(const char* format, const std::string& advice = {}) const {
    const uint16_t newest = versionOfJava(release_);
    throwBadClassFile(
        BadClassFile::Kind::Version, format,
        fmt::make_format_args(name_, file_.majorVersion, file_.minorVersion, newest, release_, advice));
  }

  void parseConstants(Arena& arena) {
    const uint32_t count = in_.u2();
    if (count == 0) throwFormatError("Illegal constant pool size 0 in class file {}", name_);
    const std::span offsets = arena.makeArray<uint32_t>(count);
    ByteReader in = in_;  // a local stays in registers through the hottest loop of class loading
    for (uint32_t index = 1; index < count; ++index) {
      offsets[index] = static_cast<uint32_t>(in.position() - bytes_.data());
      const ConstantTag tag{in.u1()};
      if (tag == ConstantTag::Utf8) {
        in.take(in.u2());
        continue;
      }
      const uint32_t size = constantSizeOf(tag);
      if (size == 0) {
        throwFormatError("Unknown constant tag {} in class file {}", std::to_underlying(tag), name_);
      }
      in.take(size);
      if (takesTwoEntries(tag) && ++index == count) {
        throwFormatError("Invalid constant pool entry {} in class file {}", index - 1, name_);
      }
    }
    in_ = in;
    file_.pool = ConstantPool(bytes_.data(), offsets);
  }

  bool isClass(uint16_t index) const {
    return file_.pool.tag(index) == ConstantTag::Class &&
           file_.pool.tag(file_.pool.firstIndex(index)) == ConstantTag::Utf8;
  }

  void parseHierarchy() {
    const uint16_t flags = in_.u2();
    refuseModuleFlag(flags, file_.majorVersion, name_);
    file_.access.bits = flags & kClassFlagMask;
    if (file_.access.isInterface() && file_.majorVersion < versionOfJava(6)) {
      file_.access.bits |= AccessFlags::kAbstract;
    }

    file_.thisIndex = in_.u2();
    if (!isClass(file_.thisIndex)) {
      throwFormatError("Invalid this class index {} in constant pool in class file {}", file_.thisIndex,
                       name_);
    }
    name_ = file_.name();
    file_.superIndex = in_.u2();
    if (file_.superIndex == 0 ? name_ != kObjectClassName : !isClass(file_.superIndex)) {
      throwFormatError("Invalid superclass index {} in class file {}", file_.superIndex, name_);
    }
    file_.interfaceIndices.resize(in_.u2());
    for (uint16_t& index : file_.interfaceIndices) {
      index = in_.u2();
      if (!isClass(index)) {
        throwFormatError("Interface name has bad constant pool index {} in class file {}", index, name_);
      }
    }
  }

  Utf8 parseText(std::string_view role) {
    const uint16_t index = in_.u2();
    if (file_.pool.tag(index) != ConstantTag::Utf8) {
      throwFormatError("Invalid constant pool index {} for member {} in class file {}", index, role, name_);
    }
    return file_.pool.utf8(index);
  }

  void parseMembers(std::vector<MemberInfo>& members, uint16_t flagMask) {
    members.resize(in_.u2());
    for (MemberInfo& member : members) {
      member.access.bits = in_.u2() & flagMask;
      member.name = parseText("name");
      member.descriptor = parseText("signature");
      member.attributes = skipAttributes();
    }
  }

  Attributes skipAttributes() {
    const Attributes attributes(in_.position());
    for (uint16_t left = in_.u2(); left > 0; --left) {
      in_.take(loadBigEndian<uint32_t>(in_.take(6).data() + 2));
    }
    return attributes;
  }

  // A class initializer is static, and nothing else, whatever its flags say.
  void simplifyInitializerFlags() {
    for (MemberInfo& method : file_.methods) {
      if (method.name.view() == "<clinit>") method.access.bits = AccessFlags::kStatic;
    }
  }

  uint16_t release_;
  Bytes bytes_;
  ByteReader in_;
  std::string_view name_;
  ClassFile file_;
};

}  // namespace

bool ClassFile::usesPreview() const {
  return majorVersion >= versionOfJava(12) && minorVersion == UINT16_MAX;
}

ClassFile parseClassFile(Bytes file, std::string_view expectedName, FormatChecks checks, Arena& arena,
                         uint16_t release) {
  if (file.size() > INT32_MAX) throwFormatError("Class file {} is larger than 2 GB", expectedName);
  return OutlineParser(file, expectedName, release).parse(checks, arena);
}

}  // namespace demi
