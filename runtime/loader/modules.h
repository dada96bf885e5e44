#pragma once

#include <string>
#include <string_view>

#include "core/model/handle.h"

// Which module each package is in. Who reads and exports what is recorded once, by java.lang.Module itself.
namespace demi {

class JavaThread;
struct Loader;

// The java.lang.Module of a class that `loader` defines in `package` ("java/lang"). Null early in the boot:
// those classes get theirs when java.base is defined. Runs no Java code.
Handle moduleOfPackage(JavaThread& thread, Loader& loader, std::string_view package);
// The name of the boot loader's module that has `package`, or "" for its unnamed one.
std::string bootModuleOf(JavaThread& thread, std::string_view package);
// Whether the boot loader may load from this module of the image: java.base, or one defined to it since
// that the VM's grants allow.
bool isBootModule(JavaThread& thread, std::string_view moduleName);

// Module.defineModule0. `packages` is an array of names with dots. Throws IllegalStateException if the
// module's loader has that module or one of the packages already.
void defineModule(JavaThread& thread, const Handle& module, const Handle& packages);
void setBootUnnamedModule(JavaThread& thread, const Handle& module);

}  // namespace demi
