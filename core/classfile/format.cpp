#include "core/classfile/format.h"

namespace demi {

void throwBadClassFile(std::string_view errorClass, fmt::string_view format, fmt::format_args arguments) {
  throw BadClassFile(errorClass, fmt::vformat(format, arguments));
}

void throwTruncatedClassFile() { throwFormatError("Truncated class file"); }

}  // namespace demi
