#pragma once

#include <stdexcept>
#include <string_view>

namespace demi {

class JavaThread;
struct Class;
struct Command;
struct Method;

inline constexpr std::string_view kLauncherHelper = "sun/launcher/LauncherHelper";

// Why a program cannot be started, worded for its user.
class LaunchError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct EntryPoint {
  Class* mainClass;
  Method* main;  // which may be inherited
};

// Loads and links what `command` runs. Throws LaunchError or PendingException; or else the class library
// prints the error itself and calls System.exit.
EntryPoint loadEntryPoint(JavaThread& thread, const Command& command);

}  // namespace demi
