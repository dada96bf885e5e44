#pragma once

#include <optional>

#include "compiler/codegen/stubs.h"
#include "core/base/function_ref.h"

// How control passes between compiled code and the interpreter, by calls and by exceptions.
namespace demi {

class JavaThread;
struct InterpreterFrame;

Upcalls makeUpcalls();

// `enter` runs compiled code in place of `frame`, which is the newest. Returns the method's result, or
// nothing if the code was deoptimized, and the interpreter is to go on with the newest frame.
std::optional<Slot> runOsrCode(JavaThread& thread, InterpreterFrame& frame,
                               FunctionRef<Slot()> enter) noexcept;

}  // namespace demi
