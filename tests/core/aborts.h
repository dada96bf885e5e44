#pragma once

#include <doctest/doctest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>
#include <string_view>

#include "core/base/function_ref.h"

namespace demi::test {

// Runs `action` in a child process. Returns what that wrote to standard error if it aborted, and "no failure"
// if it came to its end.
inline std::string abortMessageOf(FunctionRef<void()> action) {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    // Neither doctest's report of a crash nor a core dump is wanted.
    std::signal(SIGABRT, SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    dup2(ends[1], STDERR_FILENO);
    try {
      action();
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  close(ends[1]);
  std::string message;
  std::array<char, 256> piece{};
  for (ssize_t size = 0; (size = read(ends[0], piece.data(), piece.size())) > 0;)
    message.append(piece.data(), size);
  close(ends[0]);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT) return message;
  return status == 0 ? "no failure" : "wait status " + std::to_string(status);
}

inline void checkAborts(std::string_view expected, FunctionRef<void()> action) {
  const std::string message = abortMessageOf(action);
  CAPTURE(expected);
  CAPTURE(message);
  CHECK(message.contains(expected));
}

inline constexpr std::string_view kStaleUse = "a bare reference is used after a possible safepoint";

}  // namespace demi::test
