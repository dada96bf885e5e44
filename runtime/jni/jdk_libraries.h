#pragma once

#include <string>
#include <string_view>

// The JDK's plain JNI libraries, such as those of Java2D, as System.loadLibrary sees them.
namespace demi {

class JavaThread;

// Gives the VM its own copy of the library `name`, and runs its JNI_OnLoad. Throws UnsatisfiedLinkError.
void loadJdkLibrary(JavaThread& thread, std::string_view name, const std::string& path);
// In any that the VM has loaded. nullptr if there is no such symbol. Without the grant for native libraries,
// a native of java.desktop either does nothing or is refused.
void* findInJdkLibraries(JavaThread& thread, const std::string& symbol);

[[noreturn]] void throwWithoutLibraryGrant(JavaThread& thread, std::string_view subject);

}  // namespace demi
