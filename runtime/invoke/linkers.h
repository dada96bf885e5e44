#pragma once

#include <optional>

#include "core/model/method.h"

// MethodHandle.invokeBasic and linkTo*: the calls that every method handle comes down to, and that the
// interpreter and the compiler make themselves.
namespace demi {

class JavaThread;

// Nothing for the other signature-polymorphic methods.
std::optional<DynamicLink::Kind> linkerKindOf(const Method& polymorphic);

// A static method that only calls `linker` with `descriptor`, for when a linker is itself a handle's target.
Method& linkerStub(JavaThread& thread, const Method& linker, std::string_view descriptor);

// What MethodHandle.linkToNative calls, for each descriptor. runtime/foreign/ adds one before the JDK can
// make a handle that needs it. The first one added is kept.
void addDowncallLinker(JavaThread& thread, std::string_view descriptor, Method& linker);
Method* findDowncallLinker(JavaThread& thread, std::string_view descriptor);

}  // namespace demi
