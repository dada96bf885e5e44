#pragma once

#include <optional>
#include <string>
#include <string_view>

// Where the boot loader finds classes. For a package in one of its modules, that is the module's patch and
// then the image. For any other it is -Xbootclasspath/a.
namespace demi {

class JavaThread;
struct Class;

// These two define the class, which has a well-formed name, or return nullptr if it is not there.
Class* findInBootModules(JavaThread& thread, std::string_view name);
Class* findOnBootClassPath(JavaThread& thread, std::string_view name);

// Where the boot loader's classes of a package are from: "jrt:/MODULE", or a folder or jar. Nothing if it has
// loaded none, and for the unnamed package.
std::optional<std::string> locateBootPackage(JavaThread& thread, std::string_view package);

}  // namespace demi
