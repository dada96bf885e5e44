#pragma once

#include "runtime/natives/files/host_path.h"

// The natives of sun.nio.fs report errno in a UnixException, which Java then words for the file concerned.
namespace demi {

[[noreturn]] void throwUnixException(JavaThread& thread, int error);

// No such call returns more than an int holds.
inline int32_t orUnixException(JavaThread& thread, CallResult result) {
  if (result.failed()) throwUnixException(thread, result.error);
  return static_cast<int32_t>(result.value);
}

inline int32_t unixCall(JavaThread& thread, FunctionRef<int64_t()> call) {
  return orUnixException(thread, systemCall(thread, call));
}

// `call` is given the C string at the address `path`.
inline int32_t readPath(JavaThread& thread, int64_t path, FunctionRef<int64_t(const char*)> call) {
  return orUnixException(thread, HostPath::at(path).call(thread, FileUse::Read, call));
}
inline void changePath(JavaThread& thread, int64_t path, FunctionRef<int64_t(const char*)> call) {
  orUnixException(thread, HostPath::at(path).call(thread, FileUse::Change, call));
}
inline void changeDescriptor(JavaThread& thread, FunctionRef<int64_t()> call) {
  orUnixException(thread, changeOpenFile(thread, call));
}

// Names and paths go to Java undecoded.
Handle newBytesOf(JavaThread& thread, std::string_view text);

}  // namespace demi
