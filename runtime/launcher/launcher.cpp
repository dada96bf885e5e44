#include "runtime/launcher/launcher.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runtime/launcher/jdk_folder.h"
#include "runtime/launcher/jshell_link.h"
#include "runtime/launcher/main_class.h"
#include "runtime/launcher/process_environment.h"
#include "runtime/launcher/usage.h"

namespace demi {
namespace {

constexpr int kLaunchFailed = 1;

void printNow(FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

// As the XDG specification has it. Empty if the user has none.
std::string cacheFolder() {
  const Environment environment;
  if (const auto folder = environment.variable("XDG_CACHE_HOME"); folder && folder->starts_with('/'))
    return *folder;
  const std::optional home = environment.variable("HOME");
  return home && home->starts_with('/') ? *home + "/.cache" : "";
}

Vm startVm(Config config) try { return Vm(config); } catch (const Error& error) {
  if (error.kind() != DEMI_ERROR_SNAPSHOT || config.flag("Snapshot").empty()) throw;
  printNow(stderr, std::string("Demi warning: ") + error.what() + ". Starting without it\n");
  return Vm(config.option("-XX:Snapshot="));
}

int failWith(const std::string& message) {
  printNow(stderr, message + '\n');
  return kLaunchFailed;
}

}  // namespace

Launcher::Launcher(std::span<const std::string> arguments, Config::Exit onExit,
                   demi_signal_callback onSignalAction) {
  try {
    command_ = parseCommandLine(arguments, Environment());
    config_.grant(DEMI_GRANT_ALL).ownProcess().onSignalAction(onSignalAction);
    if (const std::string folder = cacheFolder(); !folder.empty()) {
      config_.keepBootSnapshot(folder + "/demi");
    }
    for (const std::string& option : command_.vmOptions) config_.option(option);
    // Asking for any flag checks all options.
    const bool crashes = isFlagOn("CrashOnOutOfMemoryError");
    // The library only reports the status of an abort. The core file, which the flag is for, takes a real
    // one.
    config_.onExit([crashes, onExit = std::move(onExit)](int status) {
      if (crashes && status == 128 + SIGABRT) std::abort();
      onExit(status);
    });
  } catch (const UsageError& error) {
    refusal_ = error.what();
  } catch (const Error& error) {
    config_ = {};
    refusal_ = std::string(error.what()) +
               "\nError: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. "
               "Program will exit.";
  }
}

int Launcher::run() {
  for (const std::string& note : command_.notes) printNow(stderr, note + '\n');
  if (!refusal_.empty()) return failWith(refusal_);
  if (command_.action == Command::Action::Help || command_.action == Command::Action::LogHelp) {
    printNow(command_.help == Command::Stream::Output ? stdout : stderr,
             command_.action == Command::Action::Help ? std::string(kUsage) : help(DEMI_HELP_LOG));
    return 0;
  }
  try {
    booted_ = &vm_.emplace(startVm(config_));
  } catch (const Error& error) {
    // The user has just read the class library's own message.
    if (std::string_view(error.what()).ends_with("has written why to System.out")) return kLaunchFailed;
    return failWith(std::string("Error occurred during initialization of VM\n") + error.what());
  }
  int status = kLaunchFailed;
  try {
    status = perform();
  } catch (const LaunchError& error) {
    failWith(error.what());
  } catch (const Error& error) {
    const std::string trace = error.stackTrace();
    printNow(stderr, "Error: " + (trace.empty() ? error.what() + std::string("\n") : trace));
  }
  demi_error* failure = demi_shut_down(vm_->get());
  if (failure == nullptr) return status;
  // If another thread is already exiting, that one has the last word.
  const Error ending(failure);
  if (ending.kind() == DEMI_ERROR_EXIT) return ending.exitStatus();
  return status == kLaunchFailed ? status : failWith(std::string("Error: ") + ending.what());
}

void Launcher::printIntroduction() const {
  const Vm& vm = *vm_;
  if (!command_.settings.empty()) {
    launcherHelper(vm).callStatic("showSettings", true, command_.settings, numberFlag("InitialHeapSize"),
                                  numberFlag("MaxHeapSize"), stackBytes());
  }
  if (command_.version != Command::Stream::None) printVersion();
}

void Launcher::printVersion() const {
  const Vm& vm = *vm_;
  const bool isForErrors = command_.version == Command::Stream::Error;
  const Class versions = vm.findClass("java.lang.VersionProps");
  if (command_.action == Command::Action::FullVersion) {
    const auto name = versions.field("launcher_name").get<std::string>();
    const std::string version = systemProperty(vm, "java.runtime.version");
    printNow(isForErrors ? stderr : stdout,
             name + (isForErrors ? " full version \"" + version + "\"\n" : ' ' + version + '\n'));
    return;
  }
  // Scripts look for these words after the VM's name, and take a JDK that lacks them for a 32-bit one.
  const Class system = vm.findClass("java.lang.System");
  const std::string name = systemProperty(vm, "java.vm.name");
  if (command_.standsInForJdk) system.callStatic("setProperty", "java.vm.name", name + " 64-Bit Server VM");
  versions.callStatic(javaReleaseOf(vm) >= 21 ? "print" : "println", isForErrors);
  system.callStatic("setProperty", "java.vm.name", name);
}

int Launcher::perform() const {
  const Vm& vm = *vm_;
  printIntroduction();
  if (!command_.jshellAddress.empty()) linkToJShell(vm, command_.jshellAddress);
  switch (command_.action) {
    case Command::Action::None: printNow(stderr, kUsage); return kLaunchFailed;
    case Command::Action::ValidateModules:  // the boot has done that
    case Command::Action::Version:
    case Command::Action::FullVersion: return 0;
    case Command::Action::MakeJdk: makeJdkFolder(command_.target, systemProperty(vm, "java.home")); return 0;
    case Command::Action::ListModules: launcherHelper(vm).callStatic("listModules"); return 0;
    case Command::Action::DescribeModule:
      launcherHelper(vm).callStatic("describeModule", command_.target);
      return 0;
    default: return runProgram(vm, command_) ? 0 : kLaunchFailed;
  }
}

bool Launcher::deliverSignal(int number) {
  const Vm* vm = booted_;
  if (vm == nullptr) return number == SIGQUIT;
  try {
    if (number != SIGQUIT) return vm->deliverSignal(number);
    printNow(stdout, vm->report(DEMI_REPORT_THREADS) + vm->report(DEMI_REPORT_CODE_CACHE));
    return true;
  } catch (const Error& error) {
    // Either the process is about to end anyway, or the VM is too short of memory to answer.
    return number == SIGQUIT || error.kind() == DEMI_ERROR_EXIT;
  }
}

}  // namespace demi
