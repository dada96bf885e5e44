#include "runtime/launcher/jshell_link.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "runtime/launcher/main_class.h"

namespace demi {
namespace {

constexpr std::string_view kJdwpHandshake = "JDWP-Handshake";

// The command set, and the command within it.
enum class JdwpCommand : uint16_t {
  AllThreads = 0x0104,
  Dispose = 0x0106,
  IdSizes = 0x0107,
  Suspend = 0x0108,
  Resume = 0x0109,
  RequestEvent = 0x0f01,
};

enum class JdwpError : uint8_t { None = 0, NotImplemented = 99 };

// Its numbers are big-endian.
struct [[gnu::packed]] JdwpHeader {
  uint32_t length;  // of the whole packet
  uint32_t id;
  uint8_t flags;
  uint16_t commandOrError;
};
constexpr uint8_t kJdwpReplyFlag = 0x80;

int connectTo(const std::string& address) {
  const auto refuse = [&](const char* cause) {
    return LaunchError("Error: Could not connect to JShell at " + address + ": " + cause);
  };
  const size_t colon = address.rfind(':');
  std::string host = colon == std::string::npos ? "localhost" : address.substr(0, colon);
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), address.substr(colon + 1).c_str(), &wanted, &first))
    throw refuse(gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> found(first, freeaddrinfo);
  int error = 0;
  for (const addrinfo* next = first; next != nullptr; next = next->ai_next) {
    const int connection = socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection >= 0 && connect(connection, next->ai_addr, next->ai_addrlen) == 0) return connection;
    error = errno;
    if (connection >= 0) close(connection);
  }
  throw refuse(std::strerror(error));
}

class JShellLink {
 public:
  JShellLink(const Vm& vm, const std::string& address)
      : vm_(vm),
        snippetThread_(vm.findClass("java.lang.Thread").callStatic<Object>("currentThread")),
        connection_(connectTo(address)) {}
  JShellLink(const JShellLink&) = delete;
  JShellLink& operator=(const JShellLink&) = delete;
  ~JShellLink() { close(connection_); }

  void serve() try {
    if (!skip(kJdwpHandshake.size())) return;
    send(kJdwpHandshake);
    while (receiveRequest() && answer()) {
    }
  } catch (const Error&) {
    // The VM has exited, which the closed connection tells JShell.
    return;
  }

 private:
  // None of the answers depends on a request's data.
  bool receiveRequest() {
    if (!receive(&request_, sizeof request_)) return false;
    const size_t length = ntohl(request_.length);
    return length >= sizeof request_ && skip(length - sizeof request_);
  }

  // False at the end of the conversation.
  bool answer() {
    constexpr uint32_t kIdBytes = 8;
    switch (static_cast<JdwpCommand>(ntohs(request_.commandOrError))) {
      case JdwpCommand::IdSizes: reply({kIdBytes, kIdBytes, kIdBytes, kIdBytes, kIdBytes}); break;
      // JShell's side asks to hear of classes, for a cache that stays empty. The answer numbers the request.
      case JdwpCommand::RequestEvent: reply({ntohl(request_.id)}); break;
      // To stop a snippet, JShell suspends the VM, looks through the threads for it, and resumes.
      // It is shown no thread, since that has been seen to. If the VM ends, it starts another.
      case JdwpCommand::Suspend:
        isSnippetStuck_ = !interruptSnippet();
        reply({});
        break;
      case JdwpCommand::AllThreads: reply({0}); break;
      case JdwpCommand::Resume:
        reply({});
        if (isSnippetStuck_)
          vm_.findClass("java.lang.Runtime").callStatic<Object>("getRuntime").call("halt", 128 + SIGINT);
        break;
      case JdwpCommand::Dispose: reply({}); return false;
      default: reply({}, JdwpError::NotImplemented);
    }
    return true;
  }

  bool isInSnippet() const {
    const auto frames = snippetThread_.call<std::vector<Object>>("getStackTrace");
    return std::ranges::any_of(frames, [](const auto& frame) {
      return frame.template call<std::string>("getClassName").starts_with("REPL.");
    });
  }

  // Nothing can be thrown into another thread, so this returns false if the snippet ignores an interrupt.
  bool interruptSnippet() const {
    constexpr auto kStep = std::chrono::milliseconds(20);
    constexpr int kSteps = 50;
    if (isInSnippet()) snippetThread_.call("interrupt");
    for (int step = 0; step < kSteps && isInSnippet(); ++step) std::this_thread::sleep_for(kStep);
    return !isInSnippet();
  }

  void reply(std::initializer_list<uint32_t> numbers, JdwpError error = JdwpError::None) const {
    const JdwpHeader header{.length = htonl(sizeof header + (numbers.size() * sizeof(uint32_t))),
                            .id = request_.id,
                            .flags = kJdwpReplyFlag,
                            .commandOrError = htons(static_cast<uint16_t>(error))};
    std::string packet(reinterpret_cast<const char*>(&header), sizeof header);
    for (const uint32_t number : numbers) {
      const uint32_t bigEndian = htonl(number);
      packet.append(reinterpret_cast<const char*>(&bigEndian), sizeof bigEndian);
    }
    send(packet);
  }

  // A connection that has failed is noticed by the next read.
  void send(std::string_view bytes) const { ::send(connection_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

  bool receive(void* buffer, size_t size) const {
    return TEMP_FAILURE_RETRY(recv(connection_, buffer, size, MSG_WAITALL)) == static_cast<ssize_t>(size);
  }

  bool skip(size_t size) const {
    std::array<char, BUFSIZ> dropped{};
    for (size_t part = 0; size > 0; size -= part) {
      part = std::min(size, dropped.size());
      if (!receive(dropped.data(), part)) return false;
    }
    return true;
  }

  const Vm& vm_;
  const Object snippetThread_;
  const int connection_;
  JdwpHeader request_{};
  bool isSnippetStuck_ = false;
};

}  // namespace

void linkToJShell(const Vm& vm, const std::string& address) try {
  std::thread([link = std::make_unique<JShellLink>(vm, address)] { link->serve(); }).detach();
} catch (const std::system_error& error) {
  throw LaunchError(std::string("Error: Could not start a thread to answer JShell: ") + error.what());
}

}  // namespace demi
