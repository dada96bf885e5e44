#pragma once

#include <demi/demi.hpp>

// JShell runs snippets in a second VM, which it starts with HotSpot's debugging agent. Snippets and their
// results go over a connection of their own. JShell only uses the debugger's connection to learn that the VM
// has ended, to stop a snippet, and to redefine a class, which it replaces by a new one if that fails.
//
// Demi has no debugger. So for that one main class the launcher takes the agent's option, connects, and
// answers those few commands of JDWP, the debugger's protocol. It refuses all others as not implemented.
namespace demi {

inline constexpr std::string_view kJShellRemoteMain = "jdk.jshell.execution.RemoteExecutionControl";

// Call it on Java's main thread. `address` is HOST:PORT. A new thread serves the connection until JShell
// closes it. Throws Error or LaunchError.
void linkToJShell(const Vm& vm, const std::string& address);

}  // namespace demi
