#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/clock.h"
#include "core/model/handle.h"

// What a thread knows of the host's calls that it is in. runtime/cancellation has the rules for ending one.
namespace demi {

class JavaThread;
struct ExceptionHandler;
struct Method;

// How much a thread is told to look at its calls.
enum class Alert : uint8_t {
  None,
  Watching,  // at the interpreter's polls, and in waits
  Due,       // at its very next poll
};

// Where a thread looks.
enum class CancellationPoint : uint8_t {
  Poll,     // the entry of a method, or a turn of a loop
  Monitor,  // it waits to enter one
  Wait,     // in a native method that may throw anyway: a sleep, Object.wait or I/O
  Park,     // in Unsafe.park, whose callers do not expect that
};

// How far the ending of one call has come.
struct Cancellation {
  struct Times {
    int64_t wall = 0;
    int64_t cpu = 0;  // by the thread's own clock
  };

  static constexpr int64_t kWhole = 1024;

  int64_t since = 0;
  int64_t patienceShare = kWhole;
  // How long it has been in places that call for patience, and when it last looked if it was in one then.
  Times patienceUsed;
  std::optional<Times> patientSince;
  bool hasInterrupted = false;
  // Its work has been cut short, so whatever it returns is not its result.
  bool isDisturbed = false;
  std::optional<int> exitStatus;
  std::string trace;  // of where it was first disturbed
  Handle error;

  const ExceptionHandler* lastCatcher = nullptr;
  std::vector<const ExceptionHandler*> swallowers;
  std::map<const Method*, std::vector<bool>> cleanUpCode;  // by bci
};

// One call, which lives on the stack. Only a running thread changes its chain of them, so a request may read
// it.
struct HostCall {
  static constexpr int64_t kAsked = 0;

  HostCall* outer;
  const void* identity;             // by which the host may name it
  int64_t budgetEnd;                // kNoDeadline for none, and kAsked once the host has asked for it to end
  bool hasMissedRawMemory = false;  // it has looked for a class that needs that grant
  std::unique_ptr<Cancellation> cancellation;

  bool isDisturbed() const { return cancellation && cancellation->isDisturbed; }
};

// Alerts a thread once the time in its JavaThread::alarm has come.
class AlarmKeeper {
 public:
  // The thread has just set that. False if the system refuses the keeper a thread.
  virtual bool expect(int64_t time) noexcept = 0;

 protected:
  ~AlarmKeeper() = default;
};

}  // namespace demi
