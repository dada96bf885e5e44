#pragma once

#include <jni.h>

#include <string>
#include <vector>

#include "runtime/jni/hooks.h"

// What a host gives JNI_CreateJavaVM, and what the environment adds to it.
namespace demi {

// The three options that carry a function.
JniHooks hooksIn(const JavaVMInitArgs& arguments);

// The other options, from the weakest to the strongest. Announces the variables that it reads on standard
// error. Throws BadOption.
std::vector<std::string> collectHostOptions(const JavaVMInitArgs& arguments);

}  // namespace demi
