// What Java's I/O may take from its host, and do to it.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/api/sandbox.h"
#include "tests/api/support.h"

namespace demi::test {
namespace {

using namespace std::chrono_literals;

Config ioConfig() { return Config().classPath(DEMI_IO_CLASSES).grant(DEMI_GRANT_FILES); }

std::string namedPipeIn(const TemporaryFolder& folder) {
  const std::string name = folder.path() + "/pipe";
  mkfifo(name.c_str(), S_IRWXU);
  return name;
}

// Puts one end of a new stream in the place of a standard one, for a while.
class Redirection {
 public:
  Redirection(int standard, const std::string& kind) : standard_(standard), saved_(dup(standard)) {
    std::fflush(stdout);
    std::array<int, 2> ends{};
    if (kind == "pipe") {
      std::ignore = pipe(ends.data());
      if (standard != STDIN_FILENO) std::swap(ends[0], ends[1]);
    } else if (kind == "named pipe") {
      for (int& end : ends) end = open(namedPipeIn(folder_).c_str(), O_RDWR);
    } else if (kind == "socket") {
      socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    } else {
      ends[1] = posix_openpt(O_RDWR | O_NOCTTY);
      unlockpt(ends[1]);
      ends[0] = open(ptsname(ends[1]), O_RDWR | O_NOCTTY);
    }
    dup2(ends[0], standard);
    close(ends[0]);
    otherEnd_ = ends[1];
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    dup2(saved_, standard_);
    close(saved_);
    closeOtherEnd();
  }

  void sendLine() const { CHECK(write(otherEnd_, "\n", 1) == 1); }
  void closeOtherEnd() { close(std::exchange(otherEnd_, -1)); }

 private:
  TemporaryFolder folder_;
  int standard_;
  int saved_;
  int otherEnd_;
};

constexpr std::array kStreamKinds{"pipe", "named pipe", "socket", "terminal"};

class SoftLimit {
 public:
  SoftLimit(int resource, rlim_t value) : resource_(resource) {
    getrlimit(resource, &saved_);
    const rlimit lowered{.rlim_cur = value, .rlim_max = saved_.rlim_max};
    setrlimit(resource, &lowered);
  }
  SoftLimit(const SoftLimit&) = delete;
  SoftLimit& operator=(const SoftLimit&) = delete;
  ~SoftLimit() { setrlimit(resource_, &saved_); }

 private:
  int resource_;
  rlimit saved_{};
};

// If terminating does not end the call, the test does not end.
demi_error_kind endOfStall(const Vm& vm, const std::string& how, const std::string& path) {
  const Class io = vm.findClass("Io");
  const Field running = io.field("running");
  const std::jthread stopper([&] {
    while (!running.get<bool>()) std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(50ms);
    // A pause must not wait for it either.
    vm.collect();
    vm.terminate();
  });
  return errorOf([&] { io.callStatic("stall", how, path); }).kind();
}

}  // namespace

TEST_CASE("memory outside the heap counts against the limit on direct memory") {
  const TemporaryFolder folder;
  const Config config =
      ioConfig().grant(DEMI_GRANT_MAPPED_FILES).limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, 1 << 20);
  for (const auto& [what, kilobytes] :
       {std::pair<std::string, int>{"deflater", 256}, {"inflater", 32}, {"mapping", 1024}, {"folder", 32}}) {
    INFO(std::string(what));
    const Vm vm(config);
    const Class io = vm.findClass("Io");
    const int most = 5 * 1024 / kilobytes;
    // Directory streams have no cleaner.
    if (what != "folder") io.callStatic("drop", what, folder.path(), 4 * most);
    CHECK(mentions(errorOf([&] { io.callStatic("hoard", what, folder.path()); }).stackTrace(),
                   what == "folder" ? "Cannot allocate memory" : "DEMI_LIMIT_DIRECT_MEMORY_BYTES"));
    CHECK(io.callStatic<int>("keptCount") <= most);
    CHECK(io.callStatic<int>("keptCount") > most / 2);
  }
  CHECK(Vm(config).findClass("Io").callStatic<int>("fillDirectMemoryAndInflate", 1 << 20) == 1000);
  // This leaves room for about a hundred watches.
  const Vm full(config);
  errorOf([&] { full.findClass("Io").callStatic("hoard", "deflater", ""); });
  full.findClass("Io").callStatic("watchInTurn", folder.path(), 300);
}

TEST_CASE("descriptors have a limit, and come back") {
  constexpr int kLimit = 12;
  const TemporaryFolder folder;
  const int before = openDescriptors();
  for (const std::string what : {"stream", "channel", "pipe", "selector", "folder"}) {
    CAPTURE(what);
    const Vm vm(ioConfig().limit(DEMI_LIMIT_DESCRIPTORS, kLimit));
    const Class io = vm.findClass("Io");
    const bool isSingle = what == "stream" || what == "channel";
    if (isSingle) io.callStatic("drop", what, folder.path(), 100);
    const Error error = errorOf([&] { io.callStatic("hoard", what, folder.path()); });
    CHECK(error.kind() == DEMI_ERROR_EXCEPTION);
    CHECK(mentions(error.what(), "DEMI_LIMIT_DESCRIPTORS"));
    CHECK(io.callStatic<int>("keptCount") == (isSingle ? kLimit : kLimit / 2));
    CHECK(openDescriptors() == before + kLimit);
  }
  CHECK(openDescriptors() == before);
}

TEST_CASE("termination ends a read when descriptors are used up") {
  CHECK(endOfStall(Vm(ioConfig().limit(DEMI_LIMIT_DESCRIPTORS, 8)), "read pipe", "") ==
        DEMI_ERROR_TERMINATED);
  const SoftLimit few(RLIMIT_NOFILE, 64);
  CHECK(endOfStall(Vm(ioConfig()), "read pipe", "") == DEMI_ERROR_TERMINATED);
}

TEST_CASE("termination ends one long deflate, and the opening of a named pipe") {
  const TemporaryFolder folder;
  for (const std::string how : {"deflate", "open for reading", "open for writing"}) {
    CAPTURE(how);
    CHECK(endOfStall(Vm(ioConfig().option("-Xmx400m")), how, namedPipeIn(folder)) == DEMI_ERROR_TERMINATED);
  }
}

TEST_CASE("termination ends a write to an output that nobody reads") {
  for (const std::string kind : kStreamKinds) {
    CAPTURE(kind);
    const auto [ending, flags] = [&] {
      const Redirection output(STDOUT_FILENO, kind);
      const demi_error_kind end = endOfStall(Vm(ioConfig()), "print", "");
      return std::pair(end, fcntl(STDOUT_FILENO, F_GETFL));
    }();
    CHECK(ending == DEMI_ERROR_TERMINATED);
    CHECK((flags & O_NONBLOCK) == 0);
  }
}

TEST_CASE("readers of standard input that lose the race for a byte can still be stopped") {
  constexpr int kLines = 200;
  for (const std::string kind : kStreamKinds) {
    CAPTURE(kind);
    const Redirection input(STDIN_FILENO, kind);
    const Vm first(ioConfig());
    const Vm second(ioConfig());
    const auto count = [&] {
      return first.findClass("Io").callStatic<int>("countRead") +
             second.findClass("Io").callStatic<int>("countRead");
    };
    for (const Vm* vm : {&first, &second}) vm->findClass("Io").callStatic("startReaders", 4);
    for (int line = 1; line <= kLines; ++line) {
      input.sendLine();
      while (count() < line) std::this_thread::sleep_for(100us);
    }
    CHECK(count() == kLines);
    CHECK((fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK) == 0);
  }
}

TEST_CASE("readers of a terminal can be stopped when there is no descriptor to open it again") {
  const Redirection input(STDIN_FILENO, "terminal");
  const Vm vm(ioConfig());
  const Class io = vm.findClass("Io");
  io.callStatic("startReaders", 8);
  const SoftLimit none(RLIMIT_NOFILE, 3);
  for (int line = 1; line <= 200; ++line) {
    input.sendLine();
    while (io.callStatic<int>("countRead") < line) std::this_thread::sleep_for(100us);
  }
}

TEST_CASE("closing a stream ends a read of it") {
  const TemporaryFolder folder;
  CHECK(Vm(ioConfig()).findClass("Io").callStatic<std::string>("closeUnderReader", namedPipeIn(folder)) ==
        "closed");
}

TEST_CASE("closing System.out leaves the host's descriptor as it is") {
  struct stat status{};
  {
    const Redirection output(STDOUT_FILENO, "pipe");
    Vm(ioConfig()).findClass("Io").callStatic("closeOutput");
    fstat(STDOUT_FILENO, &status);
  }
  CHECK(S_ISFIFO(status.st_mode));
}

TEST_CASE("signals do not make a timed wait longer") {
  const Vm vm(ioConfig());
  const auto previous = std::signal(SIGPROF, [](int /*number*/) {});
  {
    const std::jthread profiler([target = pthread_self()](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(1ms)) pthread_kill(target, SIGPROF);
    });
    CHECK(vm.findClass("Io").callStatic<int>("select", 500) == 0);
  }
  std::signal(SIGPROF, previous);
}

TEST_CASE("growing a file past the host's limit is an exception, and no signal") {
  const TemporaryFolder folder;
  std::ofstream(folder.path() + "/large") << std::string(2 << 20, 'x');
  const SoftLimit small(RLIMIT_FSIZE, 1 << 20);
  const Vm vm(ioConfig().grant(DEMI_GRANT_MAPPED_FILES));
  for (const std::string how : {"write", "write at", "set length", "map", "transfer", "copy"}) {
    CAPTURE(how);
    CHECK(mentions(errorOf([&] { vm.findClass("Io").callStatic("grow", how, folder.path()); }).what(),
                   "File too large"));
  }
}

TEST_CASE("the VM's own files raise no signal at the host's limit") {
  const TemporaryFolder folder;
  {
    const SoftLimit small(RLIMIT_FSIZE, 100);
    Transcript warnings;
    const Vm vm(ioConfig()
                    .onOutput(warnings.sink())
                    .option("-Xlog:class+load:file=" + folder.path() + "/log")
                    .option("-XX:CodeCacheReport=" + folder.path() + "/report.json")
                    .option("-XX:+UnlockDiagnosticVMOptions")
                    .option("-XX:PerfJitDump=" + folder.path()));
    vm.shutDown();
  }
  CHECK(std::filesystem::file_size(folder.path() + "/log") == 100);
}

TEST_CASE("a broken pipe raises no signal, and takes none that was pending") {
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  const Vm vm(ioConfig());
  const auto printToBrokenPipe = [&, io = vm.findClass("Io")](const std::string& kind) {
    Redirection output(STDOUT_FILENO, kind);
    output.closeOtherEnd();
    return std::string(errorOf([&] { io.callStatic("print"); }).what());
  };
  CHECK(mentions(printToBrokenPipe("pipe"), "Broken pipe"));
  std::signal(SIGPIPE, SIG_DFL);
  for (const char* kind : {"pipe", "socket"}) CHECK(mentions(printToBrokenPipe(kind), "Broken pipe"));

  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &only, nullptr);
  std::raise(SIGPIPE);
  printToBrokenPipe("pipe");
  const timespec atOnce{};
  CHECK(sigtimedwait(&only, nullptr, &atOnce) == SIGPIPE);
  printToBrokenPipe("pipe");
  CHECK(sigtimedwait(&only, nullptr, &atOnce) == -1);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::signal(SIGPIPE, previous);
}

TEST_CASE("a sandbox that refuses newer system calls leaves files usable") {
  for (const int error : {EPERM, ENOSYS}) {
    const TemporaryFolder folder;
    const Redirection input(STDIN_FILENO, "pipe");
    input.sendLine();
    std::thread([&] {
      refuseSystemCalls(
          {SYS_statx, SYS_sendfile, SYS_copy_file_range, SYS_preadv2, SYS_pwritev2, SYS_eventfd2}, error);
      CHECK(Vm(ioConfig()).findClass("Io").callStatic<std::string>("useFiles", folder.path()) ==
            "ello4falsetrue\n");
    }).join();
  }
}

TEST_CASE("text crosses to and from the host as standard UTF-8 only") {
  const Vm vm(ioConfig());
  CHECK(vm.newObject("\xc0\xaf").call<std::string>("toString") == "\xef\xbf\xbd\xef\xbf\xbd");
  CHECK(mentions(errorOf([&] { vm.findClass("\xc1\x89o"); }).what(), "ClassNotFound"));
  CHECK(vm.findClass("Io").callStatic<std::string>("pathWithNul", "/dev/null") == "false");
}

TEST_CASE("a VM that owns its process goes on printing when C code redirects its output") {
  for (const char* kind : kStreamKinds) {
    const Vm vm(ioConfig().ownProcess());
    const TemporaryFolder folder;
    const std::string name = folder.path() + "/output";
    {
      const Redirection output(STDOUT_FILENO, kind);
      vm.findClass("Io").callStatic("printByte");
      const int file = open(name.c_str(), O_WRONLY | O_CREAT, S_IRWXU);
      dup2(file, STDOUT_FILENO);
      close(file);
      vm.findClass("Io").callStatic("printByte");
    }
    CHECK(std::filesystem::file_size(name) == 1);
  }
}

TEST_CASE("a stream that is closed while in use does not reach the file that gets its number") {
  const TemporaryFolder folder;
  const std::string name = folder.path() + "/host's";
  const Vm vm(Config().classPath(DEMI_IO_CLASSES));
  const Class io = vm.findClass("Io");
  io.bind("afterClosing", [&] {
    const int file = open(name.c_str(), O_WRONLY | O_CREAT | O_APPEND, S_IRWXU);
    std::this_thread::sleep_for(200us);
    close(file);
  });
  for (const bool usesChannel : {false, true}) io.callStatic("closeUnderWriters", usesChannel, 100);
  CHECK(std::filesystem::file_size(name) == 0);
}

}  // namespace demi::test
