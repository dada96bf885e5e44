#pragma once

#include <span>

#include "core/classfile/descriptor.h"

namespace demi {

class JavaThread;

// Gives MethodHandle.linkToNative something to call for downcalls of these types, unless it has that already.
void prepareDowncallLinker(JavaThread& thread, std::span<const JavaType> types, JavaType resultType);

}  // namespace demi
