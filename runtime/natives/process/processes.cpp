// ProcessBuilder.start, and the wait of the JDK's "process reaper" threads, one for each child.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "core/base/split.h"
#include "core/classfile/modified_utf8.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/native.h"
#include "runtime/natives/process/child.h"
#include "runtime/natives/resources/charges.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/natives/values.h"
#include "runtime/objects/exceptions.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// In HotSpot's words, which programs parse.
[[noreturn]] void throwCannotStart(JavaThread& thread, int error) {
  const std::string text = toModifiedUtf8(errorText(error));
  throwNew(thread, errors::kIo, "error={}, {}", error == kDescriptorLimitReached ? EMFILE : error, text);
}

// Between the VM and a child. The ends that have not been taken are closed with it.
class ChildPipe : Pinned {
 public:
  ChildPipe(JavaThread& thread, bool isToChild) : resources_(thread.vm.hostResources()) {
    const CallResult made = makeDescriptors(thread, ends_, FileKind::Pipe,
                                            [&] { return pipe2(ends_.data(), O_CLOEXEC | O_NONBLOCK); });
    if (made.failed()) throwCannotStart(thread, made.error);
    if (isToChild) std::swap(ends_[0], ends_[1]);
  }
  ~ChildPipe() {
    closeChildsEnd();
    if (ownEnd() >= 0) resources_.close(ownEnd());
  }

  int ownEnd() const { return ends_[0]; }
  int childsEnd() const { return ends_[1]; }
  int takeOwnEnd() { return std::exchange(ends_[0], -1); }
  void closeChildsEnd() {
    if (childsEnd() >= 0) resources_.close(std::exchange(ends_[1], -1));
  }

 private:
  HostResources& resources_;
  std::array<int, 2> ends_{-1, -1};
};

// Each word of the block ends with a NUL.
void appendWordsOf(JavaThread& thread, const Handle& block, std::vector<std::string>& words) {
  const std::vector<uint8_t> bytes = copyByteRange(thread, block, 0, requireNonNull(thread, block).length());
  const std::vector parts = splitAll({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, '\0');
  words.insert(words.end(), parts.begin(), parts.end() - 1);
}

ChildCommand commandOf(JavaThread& thread, const Handle& program, const Handle& arguments,
                       const Handle& environment, const Handle& directory) {
  ChildCommand command;
  appendWordsOf(thread, program, command.arguments);
  if (command.arguments.empty()) throwCannotStart(thread, EINVAL);
  appendWordsOf(thread, arguments, command.arguments);
  if (environment) {
    appendWordsOf(thread, environment, command.environment);
  } else if (thread.vm.config().grants.environment) {
    // It is null after clearenv.
    for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable)
      command.environment.emplace_back(*variable);
  }
  if (directory) {
    std::vector<std::string> names;
    appendWordsOf(thread, directory, names);
    // Nothing has checked this name for a NUL.
    if (names.size() != 1) throwCannotStart(thread, ENOENT);
    command.directory = std::move(names[0]);
  }
  return command;
}

// Why the child could not run its program, or 0.
int awaitReport(JavaThread& thread, int report, bool isSettled) {
  // The pipe closes once the program has replaced the host's image, which is what /proc should show from now
  // on. But if the host has forked meanwhile, a copy of it stays open.
  constexpr int kMostMillisToClose = 100;
  while (awaitEvents(thread, report, POLLIN, isSettled ? kMostMillisToClose : -1).error == EINTR) {
  }
  int error = 0;
  return read(report, &error, sizeof(error)) == sizeof(error) ? error : 0;
}

std::shared_ptr<Child> startChild(JavaThread& thread, ChildCommand& command) {
  ChildPipe report(thread, false);
  Charge pidfd(thread, thread.vm.hostResources().descriptorQuota(), 1);
  if (!pidfd.isGranted()) throwCannotStart(thread, kDescriptorLimitReached);
  // The flag is shared with the child, which does not expect it. Java has no more use for these descriptors.
  for (const int stream : command.streams) {
    if (stream > STDERR_FILENO) fcntl(stream, F_SETFL, fcntl(stream, F_GETFL) & ~O_NONBLOCK);
  }
  Spawned spawned;
  const CallResult result =
      systemCall(thread, [&] { return (spawned = spawn(command, report.childsEnd())).pid; });
  if (result.failed()) throwCannotStart(thread, result.error);
  auto child = std::make_shared<Child>(thread.vm, spawned);
  pidfd.keep();
  report.closeChildsEnd();
  if (const int error = awaitReport(thread, report.ownEnd(), spawned.isSettled)) {
    child->await(thread);
    throwCannotStart(thread, error);
  }
  return child;
}

// For each standard stream, `streams` has the descriptor to give the child, or -1 to ask for a pipe. It is
// left with the VM's ends of those pipes, and otherwise -1.
int32_t startProcess(JavaThread& thread, const Handle& /*self*/, int32_t /*mechanism*/,
                     const Handle& /*helper*/, const Handle& program, const Handle& arguments,
                     int32_t /*argumentCount*/, const Handle& environment, int32_t /*variableCount*/,
                     const Handle& directory, const Handle& streams, bool mergesErrors) {
  const VmConfig& config = thread.vm.config();
  if (!config.grants.processes) throwNew(thread, errors::kIo, "This VM lacks the grant DEMI_GRANT_PROCESSES");
  ChildCommand command = commandOf(thread, program, arguments, environment, directory);
  if (requireNonNull(thread, streams).length() != std::ssize(command.streams))
    throwCannotStart(thread, EINVAL);

  std::array<std::optional<ChildPipe>, 3> pipes;
  std::array<bool, 3> isRelayed{};
  for (int number = 0; number <= STDERR_FILENO; ++number) {
    int& stream = command.streams.at(number);
    stream = streams.elements<int32_t>()[number];
    // What the child inherits is Java's output, which the host may have asked to be given.
    isRelayed.at(number) = number != STDIN_FILENO && stream == number && config.onOutput;
    if (stream < 0 || isRelayed.at(number))
      stream = pipes.at(number).emplace(thread, number == STDIN_FILENO).childsEnd();
  }
  if (mergesErrors) command.streams[STDERR_FILENO] = STDOUT_FILENO;

  const std::shared_ptr<Child> child = startChild(thread, command);
  // An entry that is there already is of a child that the host has reaped. Its reaper has a copy.
  std::shared_ptr<ChildProcess> entry = child;
  {
    ProcessTable& table = thread.vm.processTable();
    const NoSafepointLock lock(table.mutex);
    table.children[child->pid()].swap(entry);
  }
  for (int number = 0; number <= STDERR_FILENO; ++number) {
    std::optional<ChildPipe>& pipe = pipes.at(number);
    const int end = pipe ? pipe->takeOwnEnd() : -1;
    if (isRelayed.at(number)) child->relay(end, number);
    streams.elements<int32_t>().set(number, isRelayed.at(number) ? -1 : end);
  }
  return child->pid();
}

// Takes a child out of the table when its reaper is done with it, or is unwound because the VM ends.
class Reaping : Pinned {
 public:
  Reaping(JavaThread& thread, int64_t pid)
      : thread_(thread), child_(std::static_pointer_cast<Child>(thread.vm.processTable().findChild(pid))) {}
  ~Reaping() {
    if (!child_) return;
    {
      ProcessTable& table = thread_.vm.processTable();
      const NoSafepointLock lock(table.mutex);
      const auto entry = table.children.find(child_->pid());
      if (entry != table.children.end() && entry->second == child_) table.children.erase(entry);
    }
    const BlockingScope blocking(thread_);
    child_.reset();
  }

  int32_t await() { return child_ ? child_->await(thread_) : kNotAChild; }

 private:
  JavaThread& thread_;
  std::shared_ptr<Child> child_;
};

// Any children that the VM has not started are the host's, which must be left to reap them.
int32_t awaitProcess(JavaThread& thread, int64_t pid, bool reaps) {
  return reaps ? Reaping(thread, pid).await() : kNotAChild;
}

}  // namespace

DEMI_NATIVES(Process, "java/lang/ProcessImpl") = {
    {"init", "()V", kDoNothing},
    {"forkAndExec", "(I[B[B[BI[BI[B[IZ)I", kNative<startProcess>},
};

DEMI_NATIVES(ProcessReaper, "java/lang/ProcessHandleImpl") = {
    {"waitForProcessExit0", "(JZ)I", kNative<awaitProcess>},
};

}  // namespace demi
