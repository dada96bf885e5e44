// What a host allows of the network, and that no socket holds it up or harms it.
#include <dlfcn.h>
#include <netdb.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

// The name server of these tests. slow.test gets no answer while `isSilent` is set.
struct MockResolver {
  std::atomic<int> questions;
  std::atomic<int> waiting;
  std::atomic<bool> isSilent;

  void answerAll() {
    isSilent = false;
    while (waiting != 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
};

MockResolver& mockResolver() {
  static MockResolver resolver;
  return resolver;
}

}  // namespace
}  // namespace demi::test

// Takes the place of the C library's, so that no question leaves the process. Each name in .test is
// 127.0.0.1.
extern "C" [[gnu::visibility("default")]] int getaddrinfo(const char* name, const char* service,
                                                          const addrinfo* req, addrinfo** pai) {
  demi::test::MockResolver& resolver = demi::test::mockResolver();
  ++resolver.questions;
  ++resolver.waiting;
  while (resolver.isSilent && std::string_view(name) == "slow.test")
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  const bool isKnown = std::string_view(name).ends_with(".test") || std::string_view(name) == "localhost";
  const int status = isKnown ? real("127.0.0.1", service, req, pai) : EAI_NONAME;
  --resolver.waiting;
  return status;
}

namespace demi::test {
namespace {

Config offlineConfig() { return Config().classPath(DEMI_NETWORK_CLASSES); }

struct NetworkGuest {
  explicit NetworkGuest(const Config& config) : vm(config) {}

  std::string attempt(const char* what, const std::string& host = "127.0.0.1", int port = 0) const {
    return network.callStatic<std::string>("attempt", what, host, port);
  }
  bool isRefused(const char* what, const std::string& host = "127.0.0.1", int port = 0) const {
    return mentions(attempt(what, host, port), "lacks the grant DEMI_GRANT_NETWORK");
  }

  Vm vm;
  Class network = vm.findClass("Network");
};

// A VM with the grant, which listens on two ports.
struct NetworkFixture {
  NetworkGuest server{offlineConfig().grant(DEMI_GRANT_NETWORK)};
  int port = server.network.callStatic<int>("listen");
  int otherPort = server.network.callStatic<int>("listen");
};

std::string atPort(const std::string& host, int port) { return host + ":" + std::to_string(port); }

}  // namespace

TEST_CASE_FIXTURE(NetworkFixture, "without the grant there is no network, and no name server is asked") {
  const NetworkGuest guest(offlineConfig().grant(DEMI_GRANT_ALL & ~DEMI_GRANT_NETWORK));
  const int questions = mockResolver().questions;
  for (const char* what : {"connect", "connect later", "listen", "send", "join", "reach", "interfaces"})
    CHECK_MESSAGE(guest.isRefused(what, "127.0.0.1", port), std::string(what));
  CHECK(guest.isRefused("unix connect", "/absent"));
  CHECK(guest.isRefused("unix listen", "/absent/socket"));
  CHECK(guest.isRefused("look up", "db.test"));
  CHECK(guest.attempt("look up", "localhost") == "127.0.0.1");
  CHECK(guest.attempt("own name") == "127.0.0.1");
  CHECK(guest.attempt("name of", "127.0.0.1") == "localhost");
  CHECK(guest.attempt("name of", "127.0.0.9") == "127.0.0.9");
  CHECK(mockResolver().questions == questions);

  for (const char* what : {"connect", "connect later", "send", "interfaces"})
    CHECK(server.attempt(what, "db.test", port) == "ok");
  CHECK(server.attempt("look up", "absent.invalid") ==
        "java.net.UnknownHostException: absent.invalid: Name or service not known");
}

TEST_CASE_FIXTURE(NetworkFixture, "a host allows connections address by address") {
  const NetworkGuest guest(offlineConfig().allowConnect(atPort("127.0.0.1", port)));
  for (const char* what : {"connect", "connect later", "send"}) {
    CAPTURE(std::string(what));
    CHECK(guest.attempt(what, "127.0.0.1", port) == "ok");
    CHECK(guest.attempt(what, "::ffff:127.0.0.1", port) == "ok");
    CHECK(mentions(guest.attempt(what, "127.0.0.1", otherPort),
                   "connect to " + atPort("127.0.0.1", otherPort)));
    CHECK(guest.isRefused(what, "127.0.0.2", port));
  }
  CHECK(guest.isRefused("listen", "127.0.0.1", port));
  CHECK(guest.isRefused("listen", "127.0.0.1", 0));
  CHECK(guest.isRefused("join", "239.255.77.1"));
  CHECK(guest.isRefused("reach"));
  CHECK(guest.isRefused("look up", "db.test"));
}

TEST_CASE_FIXTURE(NetworkFixture, "an allowed name opens the addresses that it is found to have") {
  const NetworkGuest guest(
      offlineConfig().allowConnect(atPort("DB.test", port)).allowConnect(atPort("*.api.test", otherPort)));
  CHECK(guest.isRefused("connect", "127.0.0.1", port));
  CHECK(guest.attempt("connect", "db.test", port) == "ok");
  CHECK(guest.isRefused("connect", "db.test", otherPort));
  for (const char* name : {"api.test", "xapi.test", "a.db.test"}) CHECK(guest.isRefused("look up", name));
  CHECK(guest.attempt("connect", "eu.api.test", otherPort) == "ok");
  CHECK(NetworkGuest(offlineConfig().allowConnect("localhost")).attempt("connect", "127.0.0.1", port) ==
        "ok");
}

TEST_CASE_FIXTURE(NetworkFixture, "a host allows listening address by address") {
  const NetworkGuest guest(offlineConfig().allowListen("127.0.0.1:0").allowListen("239.255.77.1"));
  CHECK(guest.attempt("listen") == "ok");
  CHECK(guest.attempt("join", "239.255.77.1") == "ok");
  CHECK(guest.isRefused("listen", "127.0.0.1", 1024));
  CHECK(guest.isRefused("listen", "127.0.0.2"));
  CHECK(guest.isRefused("connect", "127.0.0.1", port));
  // The port is taken, so this gets past the rule without opening anything.
  CHECK(
      mentions(NetworkGuest(offlineConfig().allowListen(atPort("0.0.0.0", port))).attempt("listen", "", port),
               "already in use"));
  CHECK(guest.isRefused("listen", "", port));
}

TEST_CASE_FIXTURE(NetworkFixture, "datagrams come only from those to whom a VM may send") {
  const int stranger = server.network.callStatic<int>("openDatagrams");
  const NetworkGuest peer(offlineConfig().grant(DEMI_GRANT_NETWORK));
  const int known = peer.network.callStatic<int>("openDatagrams");
  REQUIRE(stranger != known);
  const NetworkGuest guest(offlineConfig().allowConnect(atPort("127.0.0.1", known)));
  const int own = guest.network.callStatic<int>("openDatagrams");
  server.network.callStatic("send", own, "from a stranger");
  peer.network.callStatic("send", own, "known");
  CHECK(guest.network.callStatic<std::string>("receive") == "known");

  server.network.callStatic("send", own, "from a stranger");
  server.network.callStatic("send", own, "and another");
  peer.network.callStatic("send", own, "too early");
  guest.network.callStatic("connectDatagrams", known);
  peer.network.callStatic("send", own, "in time");
  CHECK(guest.network.callStatic<std::string>("read") == "in time");
}

TEST_CASE("listening on a path needs a rule for it, or the grant for files too") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/socket";
  const NetworkGuest granted(offlineConfig().grant(DEMI_GRANT_NETWORK));
  CHECK(mentions(granted.attempt("unix listen", path), "DEMI_GRANT_FILES"));
  CHECK_FALSE(std::filesystem::exists(path));
  const NetworkGuest listener(offlineConfig().allowListen("unix:" + path));
  CHECK(listener.isRefused("unix listen", path + "2"));
  CHECK(listener.attempt("unix listen", path) == "ok");
  CHECK(listener.isRefused("unix connect", path));
  CHECK(granted.attempt("unix connect", path) == "ok");
  CHECK(NetworkGuest(offlineConfig().allowConnect("unix:" + path)).attempt("unix connect", path) == "ok");
}

TEST_CASE("a mistake in an address is found when the VM is created") {
  const Error error = errorOf([] { const Vm vm(offlineConfig().allowConnect("db.test:http")); });
  CHECK(error.kind() == DEMI_ERROR_CONFIG);
  CHECK(mentions(error.what(), "'db.test:http': a port must be a number"));
}

// If terminating does not end a call, the test does not end.
TEST_CASE("terminating wakes every wait on the network, and destroying closes every socket") {
  const TemporaryFolder folder;
  const int before = openDescriptors();
  mockResolver().isSilent = true;
  for (const char* how : {"accept", "read", "timed read", "write", "connect", "receive", "select",
                          "asynchronous", "linger", "transfer", "unix connect", "look up"}) {
    CAPTURE(std::string(how));
    const NetworkGuest guest(offlineConfig().grant(DEMI_GRANT_NETWORK | DEMI_GRANT_FILES));
    const Field running = guest.network.field("running");
    const std::jthread stopper([&] {
      while (!running.get<bool>()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      std::this_thread::sleep_for(std::chrono::milliseconds(150));
      // A pause must not wait for it either.
      guest.vm.collect();
      guest.vm.terminate();
    });
    CHECK(errorOf([&] { guest.network.callStatic("stall", how, folder.path()); }).kind() ==
          DEMI_ERROR_TERMINATED);
  }
  mockResolver().answerAll();
  CHECK(openDescriptors() == before);
}

TEST_CASE("an interrupt ends a slow look-up, and Java does not remember that as a failure") {
  const NetworkGuest guest(offlineConfig().grant(DEMI_GRANT_NETWORK));
  mockResolver().isSilent = true;
  CHECK(guest.network.callStatic<std::string>("interruptLookUp") ==
        "java.net.UnknownHostException: slow.test: The look-up was interrupted true");
  mockResolver().answerAll();
  CHECK(guest.attempt("look up", "slow.test") == "127.0.0.1");
}

// If one lingers, the test does not end.
TEST_CASE("neither an interrupted close nor a woken writer lingers") {
  const NetworkGuest guest(offlineConfig().grant(DEMI_GRANT_NETWORK));
  CHECK(guest.network.callStatic<bool>("interruptLingering"));
  CHECK_FALSE(guest.network.callStatic<bool>("closeUnderWriter"));
}

TEST_CASE("writing to a closed peer raises no signal") {
  const auto previous = std::signal(SIGPIPE, SIG_DFL);
  for (const bool ownsProcess : {false, true}) {
    Config config = offlineConfig();
    if (ownsProcess) config.ownProcess();
    const NetworkGuest guest(config.grant(DEMI_GRANT_NETWORK));
    for (const char* how : {"write", "gather", "urgent", "transfer"})
      CHECK(guest.network.callStatic<std::string>("writeToClosedPeer", how) == "Broken pipe");
  }
  std::signal(SIGPIPE, previous);
}

TEST_CASE("sockets count against the limit on descriptors") {
  const NetworkGuest guest(offlineConfig().grant(DEMI_GRANT_NETWORK).limit(DEMI_LIMIT_DESCRIPTORS, 12));
  guest.network.callStatic("drop", 50);
  CHECK(mentions(errorOf([&] { guest.network.callStatic("hoard"); }).what(), "DEMI_LIMIT_DESCRIPTORS"));
}

}  // namespace demi::test
