#include "runtime/vm/warm_up.h"

#include <system_error>

#include "core/base/log.h"
#include "core/base/split.h"
#include "core/classfile/byte_reader.h"
#include "core/classfile/jasmin.h"
#include "runtime/jdk/warm_up_text.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/path_properties.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/saving.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/vm/whole_vm.h"

namespace demi {
namespace {

class SilentLog final : public LogSink {
 public:
  void write(std::string_view /*text*/) override {}
  void log(LogTag /*tag*/, LogLevel /*level*/, int64_t /*uptimeNanos*/,
           std::string_view /*message*/) override {}
};

VmConfig configForWarmUp(const VmConfig& user, WarmUp warmUp, LogSink& log) {
  VmConfig config{.javaRelease = user.javaRelease, .log = &log};
  config.properties.emplace(kClassPathProperty, "/dev/null");
  config.grants = {false, false, false, false, false, false, false};
  config.onOutput = [](int /*descriptor*/, Bytes /*bytes*/) {};
  Flags& flags = config.flags;
  flags.JavaHome = user.flags.JavaHome;
  flags.UseSharedSpaces = false;
  // So that nothing is collected before the end, and the threads that serve references stay dormant.
  flags.MaxHeapSize = 128 * kMB;
  flags.NewSize = flags.MaxNewSize = 64 * kMB;
  // Code that profiles suits any program, and hands over to level 4 as it would have.
  flags.TieredStopAtLevel = std::to_underlying(CompLevel::FullProfile);
  flags.CompileThresholdScaling = warmUp == WarmUp::Thorough ? 0.1 : 1e6;
  return config;
}

void ignoringExceptions(JavaThread& thread, FunctionRef<void()> step) {
  if (!completes(thread, step)) takePendingException(thread);
}

// The class is hidden, so it is gone by the time of the snapshot.
void runWarmUpText(JavaThread& thread, WarmUp warmUp) {
  const std::vector assembled = assembleJasmin(jdk::kWarmUpText, "");
  Class& type = defineClass(thread, bootLoader(thread.vm),
                            {.file = assembled.front().file, .isHidden = true, .isGenerated = true});
  const Handle kept = mirrorOf(thread, type);
  initializeClass(thread, type);
  for (Method& method : type.methods) {
    if (method.descriptor() != jdk::kWarmUpDescriptor) continue;
    if (warmUp == WarmUp::Brief && method.name() != jdk::kBriefWarmUp) continue;
    call(thread, method, newStringFromUtf8(thread, thread.vm.flags().JavaHome));
  }
}

// None of their code runs. A line that names no class of the boot loader's is something else.
void loadListedClasses(JavaThread& thread) try {
  const MappedFile list(thread.vm.flags().JavaHome + std::string(jdk::kClassListFile));
  for (const std::string_view line : splitAll(asText(list.bytes()), '\n')) {
    ignoringExceptions(thread, [&] { findClass(thread, bootLoader(thread.vm), splitOnce(line, ' ').first); });
  }
} catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): a JDK need not have a list
}

}  // namespace

std::unique_ptr<TakenSnapshot> takeBootSnapshot(const VmConfig& config, WarmUp warmUp) {
  SilentLog log;
  WholeVm vm(configForWarmUp(config, warmUp, log));
  JavaThread& thread = vm.boot();
  struct Departure : Pinned {
    explicit Departure(JavaThread& main) : thread(main) {}
    ~Departure() { thread.vm.threads().remove(thread); }
    JavaThread& thread;
  } const departure(thread);
  try {
    const size_t bootMetadataBytes = vm.classes().metadata.used();
    runWarmUpText(thread, warmUp);
    if (warmUp == WarmUp::Thorough) loadListedClasses(thread);
    return takeSnapshot(thread,
                        {.bootMetadataBytes = bootMetadataBytes, .staysInProcess = warmUp == WarmUp::Brief});
  } catch (const PendingException&) {
    throw VmError("the warm-up threw " + takePendingException(thread).type().javaName());
  }
}

}  // namespace demi
