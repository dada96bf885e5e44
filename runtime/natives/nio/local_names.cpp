#include "runtime/natives/nio/local_names.h"

#include <strings.h>
#include <unistd.h>

#include <climits>

#include "core/classfile/modified_utf8.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

constexpr std::array<uint8_t, 4> kLoopbackAddress{127, 0, 0, 1};

std::string machineName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return gethostname(name.data(), HOST_NAME_MAX) == 0 ? name.data() : "localhost";
}

}  // namespace

Handle machineNameString(JavaThread& thread) { return newStringFromUtf8(thread, machineName()); }

Handle addressesOfLocalName(JavaThread& thread, const Handle& host, std::string_view why) {
  const std::string name = toSystemName(thread, requireNonNull(thread, host)).value_or("(not a name)");
  if (strcasecmp(name.c_str(), "localhost") != 0 && strcasecmp(name.c_str(), machineName().c_str()) != 0)
    throwNew(thread, errors::kUnknownHost, "{}: {}", toModifiedUtf8(name), why);
  const Handle address =
      construct(thread, jdk::kNewInet4Address, host, newByteArray(thread, kLoopbackAddress));
  return newObjectArray(thread, loadBootClass(thread, jdk::kInetAddress), std::span(&address, 1));
}

Handle nameOfLocalAddress(JavaThread& thread, const Handle& addressBytes, std::string_view why) {
  const auto bytes = addressBytes.elements<uint8_t>();
  if (!std::equal(bytes.begin(), bytes.end(), kLoopbackAddress.begin(), kLoopbackAddress.end()))
    throwNew(thread, errors::kUnknownHost, "{}", why);
  return newString(thread, "localhost");
}

// The rest lets the classes of java.net be initialized, in a build with sockets or without.

DEMI_NATIVES(InetAddress, "java/net/InetAddress") = {
    {"init", "()V", kDoNothing},
};

DEMI_NATIVES(Inet4Address, "java/net/Inet4Address") = {
    {"init", "()V", kDoNothing},
};

DEMI_NATIVES(Inet6Address, "java/net/Inet6Address") = {
    {"init", "()V", kDoNothing},
};

DEMI_NATIVES(DatagramPacket, "java/net/DatagramPacket") = {
    {"init", "()V", kDoNothing, jdk::k17},
};

DEMI_NATIVES(NetworkInterfaceClass, "java/net/NetworkInterface") = {
    {"init", "()V", kDoNothing},
};

// The desktop's proxy settings are not read.
DEMI_NATIVES(DefaultProxySelector, "sun/net/spi/DefaultProxySelector") = {
    {"init", "()Z", kReturn<false>},
};

// The first two are about Windows.
DEMI_NATIVES(NetClass, "sun/nio/ch/Net") = {
    {"shouldShutdownWriteBeforeClose0", "()Z", kReturn<false>, jdk::kAll | jdk::kOptional},
    {"isExclusiveBindAvailable", "()I", kReturn<-1>},
    {"initIDs", "()V", kDoNothing},
};

// JDK 17 can still be asked for its older implementations of Socket and DatagramSocket, which have natives
// of their own. The present ones do the same, and serve in their place.
DEMI_REPLACEMENTS(SocketImpl, "java/net/SocketImpl") = {
    {"usePlainSocketImpl", "()Z", kReturn<false>, jdk::k17},
};

DEMI_REPLACEMENTS(DatagramSocket, "java/net/DatagramSocket") = {
    {"usePlainDatagramSocketImpl", "()Z", kReturn<false>, jdk::k17},
};

}  // namespace demi
