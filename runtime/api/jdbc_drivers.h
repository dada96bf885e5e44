#pragma once

#include "core/model/handle.h"
#include "core/model/published.h"

namespace demi {

class JavaThread;
struct Class;
struct Loader;

// JDBC looks for drivers once, by the context class loader of that moment, and keeps them for good. This has
// it look again for each plugin, and let go of those that are closed.
class JdbcDrivers {
 public:
  // Before a call is noted, or a plugin forgotten. It may run Java code.
  void prepare(JavaThread& thread);
  void noteCallOf(JavaThread& thread, const Loader& plugin) {
    if (lastPlugin_.get() != &plugin) lookAgain(thread, plugin);
  }
  // It may have the address of one that has been unloaded.
  void noteNewPlugin() { lastPlugin_.set(nullptr); }
  void forget(JavaThread& thread, const Loader& plugin);

 private:
  // nullptr until JDBC is in use.
  const Class* driverManager() const;
  void lookAgain(JavaThread& thread, const Loader& plugin);

  Published<Loader*> platform_;
  Published<const Loader*> lastPlugin_;
};

}  // namespace demi
