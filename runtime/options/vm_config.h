#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/base/flags.h"
#include "runtime/options/address_rule.h"

namespace demi {

class LogSink;
struct FlagInfo;
class SnapshotFile;

// One -ea or -da option.
struct AssertionRule {
  // With dots: "a.B" is a class, "a..." a package with its subpackages, "..." the unnamed package, and ""
  // every class but the boot loader's.
  std::string pattern;
  bool enabled = false;
};

// What Java code may reach beyond its own VM.
struct Grants {
  // Without this it can only read the JDK, and what ReadablePaths lists: its class paths.
  bool files = true;
  bool mappedFiles = true;
  bool environment = true;
  bool nativeLibraries = true;
  bool rawMemory = true;
  // Without this it can only use the addresses that VmConfig::addressRules lists.
  bool network = true;
  bool processes = true;
};

struct VmConfig {
  Flags flags;
  uint16_t javaRelease = 17;                // of the JDK that JavaHome names: see chooseJdk
  std::vector<const FlagInfo*> givenFlags;  // those that options have set
  // System properties, java.class.path among them.
  std::map<std::string, std::string> properties;
  std::vector<AssertionRule> assertions;  // in the order given
  bool systemAssertions = false;
  bool enablesPreview = false;
  bool runsFinalizers = true;
  bool startsManagementAgent = false;
  std::vector<std::string> options;  // as typed, for programs that ask
  LogSink* log = nullptr;            // outlives the VM; null is standard output

  // What the VM starts from. If this is null and there is no -XX:Snapshot, it may get a boot snapshot.
  std::shared_ptr<const SnapshotFile> snapshot;
  std::string bootSnapshotFolder;  // if empty, boot snapshots are kept in memory

  Grants grants;
  std::vector<AddressRule> addressRules;
  bool ownsProcess = false;   // see demi_config_own_process
  bool exitEndsCall = false;  // see demi_config_exit_ends_call
  // Takes what Java writes to descriptors 1 and 2, if set. The writing thread is blocked meanwhile.
  std::function<void(int descriptor, Bytes bytes)> onOutput;

  // Called by System.exit once the VM has printed its reports. If it returns, the VM terminates its threads.
  std::function<void(int status)> onExit;
  // See demi_signal_callback.
  std::function<intptr_t(int number, intptr_t action)> onSignalAction;
  // Called before a JNI library is opened, to let the dynamic linker find what it expects of libjvm.so.
  void (*beforeOpeningLibrary)() = nullptr;
};

// Why a VM could not be created or booted, worded for its user.
class VmError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Why a snapshot could not be saved, or cannot be used.
class SnapshotError : public VmError {
 public:
  using VmError::VmError;
};

}  // namespace demi
