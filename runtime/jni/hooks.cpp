#include "runtime/jni/hooks.h"

#include <string>

#include "core/base/descriptors.h"

namespace demi {
namespace {

// NOLINTNEXTLINE(cert-dcl50-cpp): only a variadic function can make a va_list
void printThroughHook(decltype(JniHooks::onPrint) hook, FILE* stream, const char* format, ...) {
  va_list values;
  va_start(values, format);
  hook(stream, format, values);
  va_end(values);
}

}  // namespace

void JniHooks::print(FILE* stream, std::string_view text) const {
  if (onPrint == nullptr) {
    writeAndFlush(stream, text);
  } else {
    printThroughHook(onPrint, stream, "%s", std::string(text).c_str());
  }
}

}  // namespace demi
