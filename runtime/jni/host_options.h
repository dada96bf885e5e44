#pragma once

#include <jni.h>

#include <cstdarg>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

// What a host gives JNI_CreateJavaVM, and what the environment adds to it.
namespace demi {

// The three options that carry a function. A VM keeps them as a Vm::local.
struct JniHooks {
  static JniHooks in(const JavaVMInitArgs& arguments);

  // The VM's own text, for standard output or error.
  void print(FILE* stream, std::string_view text) const;

  jint (*onPrint)(FILE* stream, const char* format, va_list values) = nullptr;
  void (*onExit)(jint status) = nullptr;
  void (*onAbort)() = nullptr;
};

// The other options, from the weakest to the strongest. Announces the variables that it reads on standard
// error. Throws BadOption.
std::vector<std::string> collectHostOptions(const JavaVMInitArgs& arguments);

}  // namespace demi
