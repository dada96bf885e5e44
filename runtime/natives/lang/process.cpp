// The environment, and what /proc says of processes. natives/process/ starts them.
#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "core/base/split.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/natives/lang/process_table.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/os/system_info.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Other processes, and the host's own command line, count as its environment.
void requireEnvironmentGrant(JavaThread& thread) {
  if (!thread.vm.config().grants.environment)
    throwNew(thread, errors::kSecurity, "This VM lacks the grant DEMI_GRANT_ENVIRONMENT");
}

// Names and values in turn, as bytes. Without the grant there are none: this runs in a class initializer, and
// libraries look for their settings here unasked.
Handle listEnvironment(JavaThread& thread) {
  std::vector<Handle> parts;
  // It is null after clearenv.
  char** variable = thread.vm.config().grants.environment ? environ : nullptr;
  for (; variable != nullptr && *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    const Bytes bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
    parts.push_back(newByteArray(thread, bytes.first(equals)));
    parts.push_back(newByteArray(thread, bytes.subspan(equals + 1)));
  }
  return newObjectArray(thread, thread.vm.jdk().primitiveArray(JavaType::Byte), parts);
}

int64_t leadingNumber(const char* text) { return std::strtoll(text, nullptr, 10); }

int64_t bootTimeMillis(JavaThread& thread) {
  Published<int64_t>& known = thread.vm.processTable().bootMillis;
  if (known.get() != 0) return known.get();
  constexpr std::string_view kLabel = "\nbtime ";
  const std::string statistics = readSystemFile("/proc/stat");
  const size_t at = statistics.find(kLabel);
  return at == std::string::npos ? 0 : known.setOnce(leadingNumber(&statistics[at + kLabel.size()]) * 1000);
}

struct ProcessStatus {
  int64_t parent;
  int64_t cpuNanos;
  int64_t startMillis;  // which tells a process from a later one with the same id
};

std::optional<ProcessStatus> statusOfProcess(JavaThread& thread, int64_t pid) {
  const std::string line = readSystemFile(fmt::format("/proc/{}/stat", pid));
  // The second field is a name in parentheses, which may contain anything.
  const size_t nameEnd = line.rfind(')');
  if (nameEnd == std::string::npos) return std::nullopt;
  const std::vector fields = splitAll(std::string_view(line).substr(nameEnd), ' ');
  // Numbered as in proc(5).
  const auto field = [&](size_t number) { return leadingNumber(std::string(fields[number - 2]).c_str()); };
  if (fields.size() <= 20) return std::nullopt;
  const int64_t ticksPerSecond = sysconf(_SC_CLK_TCK);
  return ProcessStatus{.parent = field(4),
                       .cpuNanos = (field(14) + field(15)) * (kNanosPerSecond / ticksPerSecond),
                       .startMillis = bootTimeMillis(thread) + (field(22) * 1000 / ticksPerSecond)};
}

// Whether it is a child of the VM's, or descends from one.
bool isOwnProcess(JavaThread& thread, int64_t pid, const ProcessStatus& status) {
  ProcessTable& table = thread.vm.processTable();
  int64_t ancestor = pid;
  for (std::optional next = status; next; next = statusOfProcess(thread, ancestor)) {
    thread.poll();
    const NoSafepointLock lock(table.mutex);
    const auto seen = table.descendants.find(ancestor);
    if (table.children.contains(ancestor)
            ? next->parent == getpid()
            : seen != table.descendants.end() && seen->second == next->startMillis) {
      if (ancestor != pid) table.descendants[pid] = status.startMillis;
      return true;
    }
    ancestor = next->parent;
  }
  return false;
}

// Nothing for a process that does not exist, or is hidden. The grant for child processes shows just those.
std::optional<ProcessStatus> statusIfVisible(JavaThread& thread, int64_t pid) {
  const Grants& grants = thread.vm.config().grants;
  if (!grants.processes || pid == getpid()) requireEnvironmentGrant(thread);
  const auto status = statusOfProcess(thread, pid);
  return status && (grants.environment || isOwnProcess(thread, pid, *status)) ? status : std::nullopt;
}

void forgetEndedDescendants(JavaThread& thread) {
  ProcessTable& table = thread.vm.processTable();
  const NoSafepointLock lock(table.mutex);
  std::erase_if(table.descendants, [](const auto& entry) {
    return kill(static_cast<pid_t>(entry.first), 0) != 0 && errno == ESRCH;
  });
}

// Java passes 0 for a start time that it does not know.
bool startedAt(const std::optional<ProcessStatus>& status, int64_t startMillis) {
  return status && (startMillis == 0 || status->startMillis == startMillis);
}

int64_t currentPid(JavaThread& /*thread*/) { return getpid(); }

int64_t startTimeIfAlive(JavaThread& thread, int64_t pid) {
  const auto status = pid == getpid() ? statusOfProcess(thread, pid) : statusIfVisible(thread, pid);
  return status ? status->startMillis : -1;
}

int64_t parentOfProcess(JavaThread& thread, int64_t pid, int64_t startMillis) {
  const auto status = statusIfVisible(thread, pid);
  return status && startedAt(status, startMillis) ? status->parent : -1;
}

// The pidfd comes before the check, so that the process which is checked is the one that is hit.
bool signalIfStartedAt(JavaThread& thread, pid_t pid, int64_t startMillis, int number) {
  const StandardNumbersGuard guard;
  const auto pidfd = static_cast<int>(syscall(SYS_pidfd_open, pid, 0));
  // A sandbox may refuse either call.
  const bool isSent = startedAt(statusOfProcess(thread, pid), startMillis) &&
                      (syscall(SYS_pidfd_send_signal, pidfd, number, nullptr, 0) == 0 ||
                       (errno != ESRCH && kill(pid, number) == 0));
  if (pidfd >= 0) close(pidfd);
  return isSent;
}

bool destroyProcess(JavaThread& thread, int64_t pid, int64_t startMillis, bool force) {
  const int number = force ? SIGKILL : SIGTERM;
  const auto status = statusIfVisible(thread, pid);
  if (status && !startedAt(status, startMillis)) return false;
  // This works without /proc too.
  if (const auto child = thread.vm.processTable().findChild(pid)) return child->signal(number);
  return status && signalIfStartedAt(thread, static_cast<pid_t>(pid), status->startMillis, number);
}

// The children of `parent`, or all for 0. Returns how many there are, even if the arrays are too short.
int32_t listProcesses(JavaThread& thread, int64_t parent, const Handle& pids, const Handle& parents,
                      const Handle& startTimes) {
  const Grants& grants = thread.vm.config().grants;
  if (!grants.processes) requireEnvironmentGrant(thread);
  forgetEndedDescendants(thread);
  const auto close = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> directory([] {
    const StandardNumbersGuard guard;
    return opendir("/proc");
  }());
  if (!directory) throwNew(thread, errors::kRuntime, "Unable to open /proc");
  int32_t count = 0;
  while (const dirent* entry = readdir(directory.get())) {
    thread.poll();
    const int64_t pid = leadingNumber(entry->d_name);
    const auto status = pid > 0 ? statusOfProcess(thread, pid) : std::nullopt;
    if (!status || (parent != 0 && status->parent != parent)) continue;
    if (!grants.environment && !isOwnProcess(thread, pid, *status)) continue;
    const auto record = [&](const Handle& array, int64_t value) {
      if (array && count < array.length()) array.elements<int64_t>().set(count, value);
    };
    record(pids, pid);
    record(parents, status->parent);
    record(startTimes, status->startMillis);
    ++count;
  }
  return count;
}

void describeCommand(JavaThread& thread, const Handle& info, const std::string& directory) {
  const std::vector<std::string> words = [&] {
    // It is read from the other process's memory, which may be on disk.
    const BlockingScope blocking(thread);
    const std::string line = readSystemFile(directory + "/cmdline");
    std::vector parts = splitAll(line, '\0');
    // The last word ends with a NUL too, unless the process has overwritten it.
    if (parts.back().empty()) parts.pop_back();
    return std::vector<std::string>(parts.begin(), parts.end());
  }();
  std::string command = linkTarget(directory + "/exe");
  if (command.empty() && !words.empty()) command = words.front();
  if (!command.empty()) setField(info, jdk::kProcessInfoCommand, newStringFromUtf8(thread, command));
  if (words.empty()) return;
  setField(info, jdk::kProcessInfoArguments, newStringArray(thread, std::span(words).subspan(1)));
}

void describeProcess(JavaThread& thread, const Handle& info, int64_t pid) {
  const auto status = statusIfVisible(thread, pid);
  if (!status) return;
  setField(info, jdk::kProcessInfoTotalTime, status->cpuNanos);
  setField(info, jdk::kProcessInfoStartTime, status->startMillis);
  const std::string directory = fmt::format("/proc/{}", pid);
  describeCommand(thread, info, directory);
  struct stat attributes{};
  if (stat(directory.c_str(), &attributes) != 0) return;
  const auto user = [&] {
    // The answer may have to come from a server.
    const BlockingScope blocking(thread);
    return findUserAccount(attributes.st_uid);
  }();
  if (user) setField(info, jdk::kProcessInfoUser, newStringFromUtf8(thread, user->name));
}

}  // namespace

DEMI_NATIVES(Environment, "java/lang/ProcessEnvironment") = {
    {"environ", "()[[B", kNative<listEnvironment>},
};

DEMI_NATIVES(ProcessHandle, "java/lang/ProcessHandleImpl") = {
    {"initNative", "()V", kDoNothing},
    {"getCurrentPid0", "()J", kNative<currentPid>},
    {"isAlive0", "(J)J", kNative<startTimeIfAlive>},
    {"parent0", "(JJ)J", kNative<parentOfProcess>},
    {"getProcessPids0", "(J[J[J[J)I", kNative<listProcesses>},
    {"destroy0", "(JJZ)Z", kNative<destroyProcess>},
};

DEMI_NATIVES(ProcessInfo, "java/lang/ProcessHandleImpl$Info") = {
    {"initIDs", "()V", kDoNothing},
    {"info0", "(J)V", kNative<describeProcess>},
};

}  // namespace demi
