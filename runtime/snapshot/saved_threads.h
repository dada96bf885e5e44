#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/handle.h"

// Threads in a snapshot. One is *at rest* if it is parked, asleep or in Object.wait, with nothing but Java's
// frames on its stack, or if it is a dormant one of the VM's. Its frames are saved as the interpreter would
// have them, and so is what it waits for. The host's threads are not saved, except that one of them lends its
// Thread object to the thread that restores the snapshot.
namespace demi {

class JavaThread;
class SnapshotReader;
class SnapshotWriter;

// The thread that saves is not in the snapshot. Throws SnapshotError if others would go on giving it work.
void requireDispensable(JavaThread& saver);
// In a pause of `saver`'s: says what keeps the threads from being saved, if anything does. If Java is
// exiting, the host's calls are over, even those that are waiting.
std::optional<std::string> findRestlessThread(JavaThread& saver, bool isExiting);
struct RestlessThread {
  std::string reason;
};
// In a pause in which none was found. Throws SnapshotError, and RestlessThread.
void saveThreads(JavaThread& saver, SnapshotWriter& out);

class RestoredThreads {
 public:
  // Before any object has moved. `main` gets a Thread object, if one was saved for it.
  RestoredThreads(JavaThread& main, SnapshotReader& in);

  // Once the VM is ready for them to run. Throws SnapshotError.
  void release() const;

 private:
  void restoreThread(SnapshotReader& in);

  JavaThread& main_;
  std::vector<JavaThread*> held_;
};

}  // namespace demi
