// This works as posix_spawn does: the child borrows the host's memory until it runs its program, so that
// starting costs the same in a host of any size, and runs none of the host's fork handlers. But posix_spawn
// returns only an id. In a host that ignores SIGCHLD or reaps every child, a quick one may be gone, with its
// exit status, before pidfd_open can be called. Asking clone for the pidfd leaves no such gap.
//
// Until it runs its program, the child may not allocate or take a lock. It goes straight to the system, past
// any wrapper that a sanitizer or a preloaded library has put in front of the C library's functions.
#include "runtime/natives/process/spawn.h"

#include <fcntl.h>
#include <paths.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <utility>

#include "core/base/bits.h"
#include "core/base/descriptors.h"
#include "core/base/split.h"

// The C library's other name for clone. ThreadSanitizer takes a call by the usual one for a fork.
extern "C" int cloneDirectly(int (*main)(void*), void* stack, int flags, void* argument, ...) asm("__clone");

namespace demi {
namespace {

constexpr int kReportInChild = STDERR_FILENO + 1;

// All that the child needs, made beforehand.
struct SpawnPlan {
  const ChildCommand& command;
  int report;
  std::vector<std::string> files;  // to try in turn
  std::vector<char*> arguments;    // after a spare place, for a shell
  std::vector<char*> environment;
  bool isSettled = false;
};

std::vector<std::string> filesToTry(const std::string& program) {
  if (program.empty() || program.contains('/')) return {program};
  const char* path = std::getenv("PATH");
  std::vector<std::string> files;
  for (const std::string_view folder : splitAll(path != nullptr ? path : ":/bin:/usr/bin", ':'))
    files.push_back(std::string(folder.empty() ? "." : folder) + '/' + program);
  return files;
}

void appendWords(std::vector<char*>& pointers, std::vector<std::string>& words) {
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
}

// A signal that is ignored stays so, as under nohup, but for those that a host ignores for its own sake. No
// handler of the host's may run here, so all signals are blocked until those are gone.
void resetSignals() {
  // The kernel's struct sigaction, which begins with the handler.
  using Action = std::array<uintptr_t, 4>;
  constexpr Action kDefault{};
  constexpr uint64_t kNoSignals = 0;
  for (int number = 1; number < NSIG; ++number) {
    Action action{};
    syscall(SYS_rt_sigaction, number, nullptr, &action, sizeof(kNoSignals));
    const bool isHostsAffair = number == SIGPIPE || number == SIGXFSZ || number == SIGCHLD;
    if (isHostsAffair || action[0] != std::bit_cast<uintptr_t>(SIG_IGN))
      syscall(SYS_rt_sigaction, number, &kDefault, nullptr, sizeof(kNoSignals));
  }
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &kNoSignals, nullptr, sizeof(kNoSignals));
}

// A stream that the host has closed becomes /dev/null, or else the program's first file would take its place.
bool connectStream(int source, int number) {
  if (source != number) return syscall(SYS_dup3, source, number, 0) == number;
  if (syscall(SYS_fcntl, number, F_GETFD) == 0) return true;
  syscall(SYS_close, number);
  return syscall(SYS_openat, AT_FDCWD, _PATH_DEVNULL, O_RDWR) == number;
}

void closeAllFrom(int first) {
  if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
  // closefrom would abort without it.
  if (syscall(SYS_faccessat, AT_FDCWD, "/proc/self/fd", R_OK) == 0) return closefrom(first);
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  for (rlim_t number = first; number < limit.rlim_cur; ++number) syscall(SYS_close, number);
}

// These two return only if they fail, with the reason.
int runFile(SpawnPlan& plan, char* file) {
  std::vector<char*>& words = plan.arguments;
  syscall(SYS_execve, file, &words[1], plan.environment.data());
  if (errno != ENOEXEC) return errno;
  // It is a script that names no interpreter.
  char* const name = std::exchange(words[1], file);
  syscall(SYS_execve, words[0], words.data(), plan.environment.data());
  words[1] = name;
  return errno;
}

int runCommand(SpawnPlan& plan) {
  const ChildCommand& command = plan.command;
  for (int number = 0; number <= STDERR_FILENO; ++number) {
    if (!connectStream(command.streams[number], number)) return errno;
  }
  if (plan.report != kReportInChild && syscall(SYS_dup3, plan.report, kReportInChild, O_CLOEXEC) < 0)
    return errno;
  plan.report = kReportInChild;
  closeAllFrom(kReportInChild + 1);
  if (command.directory && syscall(SYS_chdir, command.directory->c_str()) != 0) return errno;
  resetSignals();

  int failure = 0;
  for (std::string& file : plan.files) {
    const int error = runFile(plan, file.data());
    const bool mayBeElsewhere = error == ENOENT || error == EACCES || error == ENOTDIR || error == ELOOP ||
                                error == ENAMETOOLONG || error == ESTALE || error == ENODEV ||
                                error == ETIMEDOUT;
    if (!mayBeElsewhere) return error;
    if (failure != EACCES) failure = error;
  }
  return failure;
}

int mainOfChild(void* argument) {
  constexpr int kCannotRun = 127;
  SpawnPlan& plan = *static_cast<SpawnPlan*>(argument);
  plan.isSettled = true;
  const int error = runCommand(plan);
  syscall(SYS_write, plan.report, &error, sizeof(error));
  return kCannotRun;
}

}  // namespace

Spawned spawn(ChildCommand& command, int report) {
  std::string shell = _PATH_BSHELL;
  SpawnPlan plan{.command = command,
                 .report = report,
                 .files = filesToTry(command.arguments[0]),
                 .arguments{shell.data()}};
  appendWords(plan.arguments, command.arguments);
  appendWords(plan.environment, command.environment);
  std::vector<std::max_align_t> stack(64 * kKB / sizeof(std::max_align_t));
  void* const top = std::to_address(stack.end());

  const StandardNumbersGuard guard;
  sigset_t signals;
  sigset_t previous;
  sigfillset(&signals);
  pthread_sigmask(SIG_SETMASK, &signals, &previous);
  constexpr int kFlags = CLONE_VM | CLONE_VFORK | SIGCHLD;
  Spawned child;
  child.pid = cloneDirectly(mainOfChild, top, kFlags | CLONE_PIDFD, &plan, &child.pidfd);
  // A sandbox or an emulator may refuse the pidfd.
  if (child.pid < 0) child = {.pid = cloneDirectly(mainOfChild, top, kFlags, &plan)};
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  child.isSettled = plan.isSettled;
  return child;
}

}  // namespace demi
