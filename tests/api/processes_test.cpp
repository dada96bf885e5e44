// Child processes in hosts that have their own ideas about children, signals and descriptors.
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "tests/api/sandbox.h"
#include "tests/api/support.h"

namespace demi::test {
namespace {

Config parentConfig() { return Config().classPath(DEMI_CHILDREN_CLASSES).grant(DEMI_GRANT_PROCESSES); }

struct Parent {
  explicit Parent(const Config& config = parentConfig()) : vm(config) {}

  std::string output(const char* script) const { return children.callStatic<std::string>("output", script); }
  std::string failure(const char* program) const {
    return children.callStatic<std::string>("failure", program);
  }
  std::string statuses(int count) const { return children.callStatic<std::string>("statuses", count); }
  pid_t sleeper() const { return children.callStatic<int>("sleeper"); }

  Vm vm;
  Class children = vm.findClass("Children");
};

// A zombie counts.
bool processExists(pid_t pid) { return kill(pid, 0) == 0; }

bool hasChildren() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

template <class Condition>
bool eventually(const Condition& condition) {
  for (int millis = 0; millis < 60'000 && !condition(); ++millis) usleep(1000);
  return condition();
}

bool kernelRecordsExits() {
  utsname system{};
  uname(&system);
  std::pair<int, int> version;
  char dot = 0;
  std::istringstream(system.release) >> version.first >> dot >> version.second;
  return version >= std::pair(6, 15);
}

class SignalAction {
 public:
  SignalAction(int number, void (*handler)(int), int flags = 0) : number_(number) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = flags;
    sigaction(number, &action, &previous_);
  }
  SignalAction(const SignalAction&) = delete;
  SignalAction& operator=(const SignalAction&) = delete;
  ~SignalAction() { sigaction(number_, &previous_, nullptr); }

 private:
  int number_;
  struct sigaction previous_{};
};

void reapAllChildren(int /*signal*/) {
  const int error = errno;
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  errno = error;
}

void checkStatusesDespiteHost() {
  const std::string statuses = Parent().statuses(60);
  // -1 says that the host got there first.
  for (const char* lossy : {"[-1]", "[-1, 1]", "[-1, 137]", "[-1, 1, 137]"}) {
    if (statuses == lossy && !kernelRecordsExits()) return;
  }
  CHECK(statuses == "[1, 137]");
}

}  // namespace

TEST_CASE("a child's status arrives in a host that takes it away") {
  {
    const SignalAction ignoring(SIGCHLD, SIG_IGN);
    checkStatusesDespiteHost();
  }
  {
    const SignalAction notWaiting(SIGCHLD, SIG_DFL, SA_NOCLDWAIT);
    checkStatusesDespiteHost();
  }
  const SignalAction reaping(SIGCHLD, reapAllChildren);
  checkStatusesDespiteHost();
}

TEST_CASE("a child's status is -1 if the host takes it and the kernel keeps no record") {
  const SignalAction ignoring(SIGCHLD, SIG_IGN);
  std::thread([] {
    refuseSystemCalls({SYS_ioctl}, ENOTTY);
    CHECK(Parent().children.callStatic<int>("inherit", "exit 0") == -1);
  }).join();
}

TEST_CASE("a child of the host's is neither reaped nor seen") {
  std::string program = "false";
  const std::array<char*, 2> arguments{program.data(), nullptr};
  pid_t own = 0;
  REQUIRE(posix_spawnp(&own, program.c_str(), nullptr, nullptr, arguments.data(), environ) == 0);
  {
    const Parent parent;
    CHECK(parent.statuses(3) == "[1, 137]");
    CHECK(!parent.children.callStatic<bool>("sees", own));
    CHECK(parent.children.callStatic<bool>("sees", parent.sleeper()));
    CHECK(parent.children.callStatic<bool>("sees", getpid()));
  }
  int status = 0;
  CHECK(waitpid(own, &status, 0) == own);
  CHECK(WEXITSTATUS(status) == 1);
}

TEST_CASE("a child and its descendants are in reach without the host's environment") {
  setenv("DEMI_FOR_CHILD", "told", 1);
  const Parent parent;
  CHECK(parent.children.callStatic<std::string>("family") == "true true -c true 137 false true true");
  CHECK(parent.output("echo \"<$DEMI_FOR_CHILD>\"") == "<> 0");
  CHECK(Parent(parentConfig().grant(DEMI_GRANT_ENVIRONMENT)).output("echo $DEMI_FOR_CHILD") == "told 0");
  unsetenv("DEMI_FOR_CHILD");
}

TEST_CASE("a child gets none of the host's descriptors, mask or handlers, even in a sandbox") {
  const int leaky = open("/dev/null", O_RDONLY);
  const SignalAction noPipes(SIGPIPE, SIG_IGN);
  const SignalAction noHangUp(SIGHUP, SIG_IGN);
  for (const bool isSandboxed : {false, true}) {
    std::thread([&] {
      if (isSandboxed) {
        refuseSystemCalls({SYS_close_range, SYS_pidfd_open, SYS_pidfd_send_signal}, EPERM);
        refuseFlags(SYS_clone, CLONE_PIDFD, EPERM);
      }
      sigset_t blocked;
      sigemptyset(&blocked);
      sigaddset(&blocked, SIGTERM);
      pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
      const Parent parent;
      CHECK(parent.output("ls /proc/$$/fd; exit") == "0 1 2 0");
      CHECK(parent.output("kill -TERM $$") == "143");
      CHECK(parent.output("kill -PIPE $$") == "141");
      CHECK(parent.output("kill -HUP $$") == "0");
      CHECK(parent.statuses(1) == "[1, 137]");
      CHECK(parent.children.callStatic<std::string>("family").ends_with("137 false true true"));
    }).join();
  }
  close(leaky);
}

TEST_CASE("a child's inherited output goes where Java's does, and a closed stream is /dev/null") {
  Transcript transcript;
  const Parent parent(parentConfig().onOutput(transcript.sink()));
  const int input = dup(STDIN_FILENO);
  close(STDIN_FILENO);
  const char* script = "readlink /proc/$$/fd/0 >&2; head -c 300000 /dev/zero; exit 4";
  CHECK(parent.children.callStatic<int>("inherit", script) == 4);
  CHECK(parent.output("ls /proc/$$/fd; exit") == "0 1 2 0");
  CHECK(fcntl(STDIN_FILENO, F_GETFD) == -1);
  dup2(input, STDIN_FILENO);
  close(input);
  CHECK(transcript[DEMI_STREAM_OUT].size() == 300000);
  CHECK(transcript[DEMI_STREAM_ERR] == "/dev/null\n");
}

TEST_CASE("a child counts against the limit on descriptors, and not that on threads") {
  const int before = openDescriptors();
  {
    const Parent parent(parentConfig().limit(DEMI_LIMIT_DESCRIPTORS, 24).limit(DEMI_LIMIT_THREADS, 1));
    for (int i = 0; i < 30; ++i)
      CHECK(parent.failure("/absent") ==
            "Cannot run program \"/absent\": error=2, No such file or directory");
    CHECK(!hasChildren());
    for (int i = 0; i < 3; ++i) CHECK(parent.failure("cat") == "started");
    for (int i = 0; i < 3; ++i) parent.failure("cat");
    CHECK(mentions(parent.failure("cat"), "DEMI_LIMIT_DESCRIPTORS"));
    CHECK(openDescriptors() <= before + 24);
    parent.children.callStatic("killAndWait");
    CHECK(openDescriptors() == before);
    CHECK(parent.failure("cat") == "started");
  }
  CHECK(openDescriptors() == before);
  CHECK(!hasChildren());
}

TEST_CASE("a child's reaper is left out of the limit on threads only as far as that on descriptors") {
  const Parent parent(parentConfig().limit(DEMI_LIMIT_DESCRIPTORS, 24).limit(DEMI_LIMIT_THREADS, 2));
  for (int round = 0; round < 2; ++round) CHECK(parent.children.callStatic<int>("namesakes") == 24 + 2);
}

TEST_CASE("a child is killed and reaped when a deadline ends its VM") {
  for (const char* how : {"wait", "read", "write"}) {
    const Parent parent;
    const pid_t child = parent.sleeper();
    const auto block = parent.children.method<void(std::string)>("block");
    CHECK(errorOf([&] { block.within(std::chrono::milliseconds(100))(how); }).kind() == DEMI_ERROR_DEADLINE);
    CHECK(eventually([&] { return !processExists(child); }));
  }
}

TEST_CASE("a child outlives a VM that shuts down, and still leaves no zombie") {
  const int before = openDescriptors();
  pid_t child = 0;
  {
    Parent parent;
    child = parent.sleeper();
    parent.vm.shutDown();
  }
  siginfo_t info{};
  CHECK(waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0);
  REQUIRE(info.si_pid == 0);
  kill(child, SIGTERM);
  CHECK(eventually([&] { return !processExists(child) && openDescriptors() == before; }));
}

}  // namespace demi::test
