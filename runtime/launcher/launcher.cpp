#include "runtime/launcher/launcher.h"

#include <csignal>
#include <cstdio>

#include "codecache/code_cache.h"
#include "gc/heap.h"
#include "runtime/launcher/environment.h"
#include "runtime/launcher/main_class.h"
#include "runtime/launcher/usage.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/well_known.h"
#include "runtime/natives/internal/signal.h"
#include "runtime/options/java_home.h"
#include "runtime/options/log_outputs.h"
#include "runtime/support/allocation.h"
#include "runtime/support/calls.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/support/strings.h"
#include "runtime/threads/thread_dump.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/tiering.h"
#include "runtime/vm.h"

namespace demi {
namespace {

constexpr int kLaunchFailed = 1;

int printAndReturn(FILE* stream, std::string_view text, int status) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
  return status;
}

void printLine(const std::string& message) { std::fprintf(stderr, "%s\n", message.c_str()); }

int failWith(const std::string& message) {
  printLine(message);
  return kLaunchFailed;
}

std::string vmCreationFailure(const BadOption& error) {
  return fmt::format(
      "{}\nError: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. Program "
      "will exit.",
      error.what());
}

Handle systemThreadGroup(JavaThread& thread) {
  for (const Handle& other : thread.vm.threads().liveThreadObjects(thread)) {
    for (auto group = getField<Handle>(other, "group"); group; group = getField<Handle>(group, "parent")) {
      if (!getField<Handle>(group, "parent")) return group;
    }
  }
  return {};
}

}  // namespace

Launcher::Launcher(std::span<const std::string> arguments, void (*onExit)(int)) {
  try {
    command_ = parseCommandLine(arguments, Environment());
    log_ = std::make_unique<LogOutputs>(command_.vm.logging);
  } catch (const UsageError& error) {
    refusal_ = error.what();
  } catch (const BadOption& error) {
    refusal_ = vmCreationFailure(error);
  }
  command_.vm.config.log = log_.get();
  command_.vm.config.onExit = onExit;
}

Launcher::~Launcher() = default;

int Launcher::run() {
  for (const std::string& note : command_.notes) printLine(note);
  for (const std::string& warning : command_.vm.warnings) printLine("Demi warning: " + warning);
  if (!refusal_.empty()) return failWith(refusal_);
  if (command_.action == Command::Action::LogHelp) return printAndReturn(stdout, logHelp(), 0);
  if (command_.action == Command::Action::Help) {
    return printAndReturn(command_.help == Command::Stream::Output ? stdout : stderr, kUsage, 0);
  }
  try {
    return runVm();
  } catch (const std::exception& error) {
    return failWith(fmt::format("Error occurred during initialization of VM\n{}", error.what()));
  }
}

int Launcher::runVm() {
  VmConfig config = command_.vm.config;
  config.flags.JavaHome = findJavaHome(config.flags.JavaHome);
  vm_ = std::make_unique<Vm>(std::move(config));
  if (flags().PrintFlagsFinal) {
    Flags chosen = vm_->flags();
    chosen.MaxHeapSize = vm_->heap().maxBytes();
    vm_->log().write(describeFlags(chosen, command_.vm.givenFlags));
  }
  JavaThread& main = vm_->boot();
  isBooted_.set(true);
  int status = kLaunchFailed;
  // An exception that stays pending is reported as the thread ends.
  completes(main, [&] { status = perform(main); });
  vm_->shutDown(main);
  return status;
}

int Launcher::perform(JavaThread& thread) {
  printIntroduction(thread);
  switch (command_.action) {
    case Command::Action::None: return printAndReturn(stderr, kUsage, kLaunchFailed);
    case Command::Action::Version: return 0;
    case Command::Action::ListModules: callStatic(thread, kLauncherHelper, "listModules", "()V"); return 0;
    case Command::Action::DescribeModule:
      callStatic(thread, kLauncherHelper, "describeModule", "(Ljava/lang/String;)V",
                 newString(thread, command_.target));
      return 0;
    default: break;
  }
  try {
    runProgram(thread);
    return 0;
  } catch (const LaunchError& error) {
    return failWith(error.what());
  }
}

void Launcher::printIntroduction(JavaThread& thread) const {
  if (!command_.settings.empty()) {
    callStatic(thread, kLauncherHelper, "showSettings", "(ZLjava/lang/String;JJJ)V", true,
               newString(thread, command_.settings), static_cast<int64_t>(flags().InitialHeapSize),
               static_cast<int64_t>(flags().MaxHeapSize), flags().ThreadStackSize * int64_t{kKB});
  }
  if (command_.version != Command::Stream::None) {
    callStatic(thread, "java/lang/VersionProps", "println", "(Z)V",
               command_.version == Command::Stream::Error);
  }
}

void Launcher::runProgram(JavaThread& thread) const {
  const EntryPoint entry = loadEntryPoint(thread, command_);
  if (command_.isDryRun) return;
  std::vector<Handle> arguments;
  if (command_.action == Command::Action::RunSource) arguments.push_back(newString(thread, command_.target));
  for (const std::string& argument : command_.arguments) arguments.push_back(newString(thread, argument));
  const Handle array = newObjectArray(thread, thread.vm.wellKnown()[KnownClass::String], arguments);
  initializeClass(thread, *entry.mainClass);
  call(thread, *entry.main, array);
}

bool Launcher::deliverSignal(int number) {
  if (!isBooted_.get()) return false;
  JavaThread& thread = vm_->threads().attach(true);
  bool isHandled = number == SIGQUIT;
  completes(thread, [&] {
    const Handle group = systemThreadGroup(thread);
    if (!group) return;
    vm_->threads().createThreadObject(thread, "Signal Dispatcher", group);
    if (number == SIGQUIT) {
      vm_->log().write(describeThreads(thread) + vm_->tiering().codeCache().summary());
    } else {
      isHandled = dispatchSignal(thread, number);
    }
  });
  vm_->threads().detach(thread);
  return isHandled;
}

}  // namespace demi
