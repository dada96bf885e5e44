#include "runtime/vm/out_of_memory.h"

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "core/base/clock.h"
#include "core/base/flags.h"
#include "core/base/function_ref.h"
#include "core/base/log.h"
#include "core/base/split.h"
#include "runtime/heap_dump/heap_dump.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

constexpr int kOutOfMemoryStatus = 3;
constexpr int kAbortedStatus = 128 + SIGABRT;

// As on HotSpot, a lack of threads, direct memory or the system's memory does not count.
constexpr auto kActionableLacks = std::to_array<std::string_view>(
    {kJavaHeapSpace, "Requested array size exceeds VM limit", "Metaspace", "Compressed class space"});

void tellOfOutOfMemory(JavaThread& thread, const std::string& text) {
  const BlockingScope blocking(thread);
  thread.vm.log().write(text + '\n');
}

// Lets pauses go on meanwhile, and ends early if the VM does.
void napUntil(JavaThread& thread, FunctionRef<bool()> isOver) {
  constexpr int64_t kNapMillis = 2;
  const BlockingScope blocking(thread);
  while (!isOver() && !thread.isTerminating()) thread.event.park(deadlineAfterMillis(kNapMillis));
}

std::string heapDumpPath(const Flags& flags) {
  std::string path = flags.HeapDumpPath;
  struct stat status{};
  if (!path.empty() && (stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode))) return path;
  if (!path.empty() && !path.ends_with('/')) path += '/';
  const std::string first =
      fmt::format("{}java_pid{}.hprof{}", path, getpid(), flags.HeapDumpGzipLevel != 0 ? ".gz" : "");
  // Another VM of this process may have had the name, or in a container an earlier run.
  path = first;
  for (int number = 1; access(path.c_str(), F_OK) == 0; ++number) path = fmt::format("{}.{}", first, number);
  return path;
}

void dumpFullHeap(JavaThread& thread, std::string_view error) {
  const Flags& flags = thread.vm.flags();
  const std::string path = heapDumpPath(flags);
  tellOfOutOfMemory(thread, fmt::format("{}\nDumping heap to {} ...", error, path));
  const int64_t start = monotonicNanos();
  if (const int failure = dumpHeap(thread, path, static_cast<int>(flags.HeapDumpGzipLevel))) {
    tellOfOutOfMemory(thread, fmt::format("Unable to create {}: {}", path, std::strerror(failure)));
    return;
  }
  struct stat status{};
  stat(path.c_str(), &status);
  tellOfOutOfMemory(thread, fmt::format("Heap dump file created [{} bytes in {:.3f} secs]", status.st_size,
                                        static_cast<double>(monotonicNanos() - start) / kNanosPerSecond));
}

std::string withProcessId(std::string_view text) {
  std::string command;
  while (!text.empty()) {
    if (skipPrefix(text, "%p")) {
      command += std::to_string(getpid());
    } else {
      command += text.front();
      text.remove_prefix(text.starts_with("%%") ? 2 : 1);
    }
  }
  return command;
}

// The shell starts with no signal blocked or ignored, whatever the host has chosen for itself.
void runShellCommand(JavaThread& thread, std::string command) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  std::string shell = "/bin/sh";
  std::string option = "-c";
  const std::array<char*, 4> arguments{shell.data(), option.data(), command.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, shell.c_str(), nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    tellOfOutOfMemory(thread, fmt::format("#   Could not run {}: {}", shell, std::strerror(error)));
    return;
  }
  bool hasEnded = false;
  napUntil(thread, [&] { return hasEnded = waitpid(child, nullptr, WNOHANG) != 0; });
  if (hasEnded) return;
  kill(child, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
}

void runOutOfMemoryCommands(JavaThread& thread, std::string_view error) {
  const std::string& commands = thread.vm.flags().OnOutOfMemoryError;
  tellOfOutOfMemory(thread, fmt::format("#\n# {}\n# -XX:OnOutOfMemoryError=\"{}\"", error, commands));
  // Repeated options are joined by line ends, which separate commands too since 25.
  std::string list = commands;
  if (thread.vm.config().javaRelease >= 25) std::ranges::replace(list, '\n', ';');
  for (std::string_view text : splitAll(list, ';')) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    if (text.empty() || thread.isTerminating()) continue;
    const std::string command = withProcessId(text);
    tellOfOutOfMemory(thread, fmt::format("#   Executing /bin/sh -c \"{}\"...", command));
    runShellCommand(thread, command);
  }
}

}  // namespace

void OutOfMemoryActions::act(JavaThread& thread, std::string_view what) {
  const Flags& flags = thread.vm.flags();
  const bool endsVm = flags.CrashOnOutOfMemoryError || flags.ExitOnOutOfMemoryError;
  const bool hasAction = endsVm || flags.HeapDumpOnOutOfMemoryError || !flags.OnOutOfMemoryError.empty();
  if (!hasAction || std::ranges::count(kActionableLacks, what) == 0 || thread.isTerminating()) return;
  if (isReported_.get()) return;
  if (reporter_.setOnce(&thread) != &thread) {
    // If this thread went on, it might end the program before the dump is written, or outlive the error.
    napUntil(thread, [&] { return isReported_.get(); });
    thread.poll();
    return;
  }

  const std::string error = fmt::format("java.lang.OutOfMemoryError: {}", what);
  try {
    if (flags.HeapDumpOnOutOfMemoryError) dumpFullHeap(thread, error);
    if (!flags.OnOutOfMemoryError.empty()) runOutOfMemoryCommands(thread, error);
  } catch (const std::bad_alloc&) {
    // The system is out of memory too. Other threads are waiting, and the VM may still have to end.
    tellOfOutOfMemory(thread, "No memory left");
  }
  thread.poll();
  if (endsVm) {
    const bool crashes = flags.CrashOnOutOfMemoryError;
    tellOfOutOfMemory(thread, fmt::format("{} due to {}", crashes ? "Aborting" : "Terminating", error));
    thread.vm.halt(thread, crashes ? kAbortedStatus : kOutOfMemoryStatus);
  }
  isReported_.set(true);
}

}  // namespace demi
