#include "core/classfile/format.h"

namespace demi {

void throwBadClassFile(BadClassFile::Kind kind, fmt::string_view format, fmt::format_args arguments) {
  throw BadClassFile(kind, fmt::vformat(format, arguments));
}

void throwTruncatedClassFile() { throwFormatError("Truncated class file"); }

void refuseModuleFlag(uint16_t flags, uint16_t majorVersion, std::string_view className) {
  if ((flags & AccessFlags::kModule) == 0 || majorVersion < versionOfJava(9)) return;
  throwBadClassFile(BadClassFile::Kind::NotAClass, "{} is not a class because access_flag ACC_MODULE is set",
                    fmt::make_format_args(className));
}

}  // namespace demi
