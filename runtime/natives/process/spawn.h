#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

// Starting a program, with no Java in it.
namespace demi {

struct ChildCommand {
  // The first names the program. Without a slash in it, it is looked for in the host's PATH.
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  // Nothing for the host's own.
  std::optional<std::string> directory;
  // What become its standard input, output and error, in that order. Each is above 2, or else stands for the
  // stream of that number as it is by then.
  std::array<int, 3> streams{};
};

struct Spawned {
  pid_t pid = -1;  // -1, with errno set, if there is no new process
  int pidfd = -1;  // -1 if the system gives none
  // The child has failed, or has got past the point where it could. Emulators do not wait for that.
  bool isSettled = false;
};

// If the child cannot run the program, it writes errno to the descriptor `report`, as an int, and exits.
// Otherwise it just closes that.
Spawned spawn(ChildCommand& command, int report);

}  // namespace demi
