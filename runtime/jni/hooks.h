#pragma once

#include <jni.h>

#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace demi {

// The three functions that a host can give JNI_CreateJavaVM among its options. Any may be null.
struct JniHooks {
  // The VM's own text, for standard output or error.
  void print(FILE* stream, std::string_view text) const;

  jint (*onPrint)(FILE* stream, const char* format, va_list values) = nullptr;
  void (*onExit)(jint status) = nullptr;
  void (*onAbort)() = nullptr;
};

}  // namespace demi
