#pragma once

#include <string_view>

#include "core/model/handle.h"

// What a VM knows of names without asking the network: that `localhost` and the machine's own name are
// 127.0.0.1. Libraries ask for those in passing, also in programs that never make a socket.
namespace demi {

class JavaThread;

Handle machineNameString(JavaThread& thread);
// These two throw an UnknownHostException that says `why` for any other name or address.
Handle addressesOfLocalName(JavaThread& thread, const Handle& host, std::string_view why);
Handle nameOfLocalAddress(JavaThread& thread, const Handle& addressBytes, std::string_view why);

}  // namespace demi
