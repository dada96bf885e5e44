#include <termios.h>
#include <unistd.h>

#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/native.h"

namespace demi {
namespace {

// A bit for each standard stream that is a terminal.
int32_t terminalBits(JavaThread& /*thread*/) {
  return isatty(STDIN_FILENO) | isatty(STDOUT_FILENO) << 1 | isatty(STDERR_FILENO) << 2;
}

// What earlier updates ask instead.
bool hasTerminal(JavaThread& /*thread*/) { return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0; }

// Returns whether it was on.
bool setTerminalEcho(JavaThread& thread, bool on) {
  termios settings{};
  orIoException(thread, systemCall(thread, [&] { return tcgetattr(STDIN_FILENO, &settings); }));
  const bool wasOn = (settings.c_lflag & ECHO) != 0;
  if (on != wasOn) settings.c_lflag ^= ECHO;
  orIoException(thread, systemCall(thread, [&] { return tcsetattr(STDIN_FILENO, TCSANOW, &settings); }));
  return wasOn;
}

}  // namespace

DEMI_NATIVES(Console, "java/io/Console") = {
    {"encoding", "()Ljava/lang/String;", kReturnNull, jdk::kUpTo21},
    {"echo", "(Z)Z", kNative<setTerminalEcho>, jdk::k17},
    {"ttyStatus", "()I", kNative<terminalBits>, jdk::kAll | jdk::kOptional},
    {"istty", "()Z", kNative<hasTerminal>, jdk::kAll | jdk::kOptional},
};

DEMI_NATIVES(JdkConsole, "jdk/internal/io/JdkConsoleImpl") = {
    {"echo", "(Z)Z", kNative<setTerminalEcho>, jdk::kSince21},
};

}  // namespace demi
