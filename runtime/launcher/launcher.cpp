#include "runtime/launcher/launcher.h"

#include <csignal>
#include <cstdio>

#include "runtime/launcher/environment.h"
#include "runtime/launcher/main_class.h"
#include "runtime/launcher/usage.h"

namespace demi {
namespace {

constexpr int kLaunchFailed = 1;

void printNow(FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

int failWith(std::string_view message) {
  printNow(stderr, fmt::format("{}\n", message));
  return kLaunchFailed;
}

}  // namespace

Launcher::Launcher(std::span<const std::string> arguments, demi_exit_callback onExit) : onExit_(onExit) {
  try {
    command_ = parseCommandLine(arguments, Environment());
  } catch (const UsageError& error) {
    refusal_ = error.what();
  } catch (const BadOption& error) {
    refusal_ = fmt::format(
        "{}\nError: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. "
        "Program will exit.",
        error.what());
  }
}

int Launcher::run() {
  if (!refusal_.empty()) return failWith(refusal_);
  for (const std::string& note : command_.notes) printNow(stderr, note + '\n');
  if (command_.action == Command::Action::Help || command_.action == Command::Action::LogHelp) {
    printNow(command_.help == Command::Stream::Output ? stdout : stderr,
             command_.action == Command::Action::Help ? std::string(kUsage) : logHelp());
    return 0;
  }
  try {
    createVm();
  } catch (const Error& error) {
    // There is no message if the class library has printed one.
    if (*error.what() == '\0') return kLaunchFailed;
    return failWith(fmt::format("Error occurred during initialization of VM\n{}", error.what()));
  }
  int status = kLaunchFailed;
  try {
    status = perform();
  } catch (const LaunchError& error) {
    failWith(error.what());
  } catch (const Error& error) {
    printNow(stderr,
             fmt::format("Error: {}", *error.stackTrace() != '\0' ? error.stackTrace()
                                                                  : error.what() + std::string("\n")));
  }
  // It can only fail if another thread is already exiting, and that one has the last word.
  demi_error* ending = demi_shut_down(booted_.get()->get());
  return ending != nullptr ? Error(ending).exitStatus() : status;
}

void Launcher::createVm() {
  Config config;
  config.grant(DEMI_GRANT_ALL).onExit(onExit_, nullptr);
  for (const std::string& option : command_.vmOptions) config.option(option);
  booted_.set(&vm_.emplace(config));
}

void Launcher::printIntroduction() const {
  const Vm& vm = *booted_.get();
  if (!command_.settings.empty()) {
    launcherHelper(vm).callStatic(
        "showSettings", true, command_.settings, static_cast<int64_t>(flags().InitialHeapSize),
        static_cast<int64_t>(flags().MaxHeapSize), flags().ThreadStackSize * int64_t{kKB});
  }
  if (command_.version != Command::Stream::None) {
    vm.findClass("java.lang.VersionProps").callStatic("println", command_.version == Command::Stream::Error);
  }
}

int Launcher::perform() const {
  const Vm& vm = *booted_.get();
  printIntroduction();
  switch (command_.action) {
    case Command::Action::None: printNow(stderr, kUsage); return kLaunchFailed;
    case Command::Action::Version: return 0;
    case Command::Action::ListModules: launcherHelper(vm).callStatic("listModules"); return 0;
    case Command::Action::DescribeModule:
      launcherHelper(vm).callStatic("describeModule", command_.target);
      return 0;
    default: return runProgram(vm, command_) ? 0 : kLaunchFailed;
  }
}

bool Launcher::deliverSignal(int number) {
  const Vm* vm = booted_.get();
  if (vm == nullptr) return false;
  bool isHandled = false;
  try {
    if (number != SIGQUIT) {
      if (demi_error* error = demi_deliver_signal(vm->get(), number, &isHandled)) throw Error(error);
      return isHandled;
    }
    printNow(stdout, vm->report(DEMI_REPORT_THREADS) + vm->report(DEMI_REPORT_CODE_CACHE));
    return true;
  } catch (const Error& error) {
    // Either the process is about to end anyway, or the VM is too short of memory to answer.
    return number == SIGQUIT || error.kind() == DEMI_ERROR_EXIT;
  }
}

}  // namespace demi
