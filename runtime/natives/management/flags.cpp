// HotSpotDiagnosticMXBean, through which libraries dump the heap, read -XX flags and set a few.
#include <algorithm>
#include <cstring>

#include "codecache/code_cache.h"
#include "core/base/flag_table.h"
#include "core/base/split.h"
#include "gc/collection_report.h"
#include "gc/heap.h"
#include "runtime/heap_dump/heap_dump.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/files/host_path.h"
#include "runtime/natives/management/management_state.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/foreign_options.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

std::vector<std::string> allFlagNames() {
  std::vector<std::string> names;
  for (const FlagInfo& flag : allFlags()) names.emplace_back(flag.name);
  for (const std::string_view setting : fixedSettings()) names.emplace_back(flagNameIn(setting));
  return names;
}

int32_t flagCount(JavaThread& /*thread*/) { return static_cast<int32_t>(allFlagNames().size()); }

Handle flagNames(JavaThread& thread) { return newStringArray(thread, allFlagNames()); }

// Only running Java threads read these, so they can be changed in a pause.
bool isWriteable(const VmConfig& config, std::string_view name) {
  return name == "ShowCodeDetailsInExceptionMessages" ||
         (config.grants.files && isOneOf(name, "HeapDumpOnOutOfMemoryError HeapDumpPath HeapDumpGzipLevel"));
}

// With what the VM has chosen where the options left that to it.
Flags effectiveFlags(Vm& vm) {
  Flags flags = vm.flags();
  const Heap& heap = vm.heap();
  if (flags.InitialHeapSize == 0)
    flags.InitialHeapSize = heap.initialSizes().eden.committed + heap.initialSizes().old.committed;
  flags.ParallelGCThreads = static_cast<int64_t>(heap.mostWorkers());
  flags.UseG1GC = flags.UseConcurrentGC = heap.isConcurrent();
  flags.UseParallelGC = !heap.isConcurrent() && !flags.UseSerialGC && !flags.UseEpsilonGC;
  flags.ReservedCodeCacheSize = vm.codeCache().usage().capacity;
  return flags;
}

// Java tells a flag's type by the class of its value.
Handle boxFlagValue(JavaThread& thread, const FlagInfo& flag, const Flags& flags) {
  const auto boxMember = [&]<class T>(T Flags::* member) {
    if constexpr (std::is_same_v<T, std::string>) {
      return newStringFromUtf8(thread, flags.*member);
    } else {
      using Value = std::conditional_t<std::is_same_v<T, size_t>, int64_t, T>;
      return box(thread, jdk::kJavaTypeOf<Value>, Slot::of(static_cast<Value>(flags.*member)));
    }
  };
  return std::visit(boxMember, flag.member);
}

Handle newFlagObject(JavaThread& thread, const FlagInfo& flag) {
  const VmConfig& config = thread.vm.config();
  const Flags flags = effectiveFlags(thread.vm);
  auto origin =
      flag.valueIn(flags) == flag.valueIn(Flags()) ? jdk::kFlagOriginDefault : jdk::kFlagOriginErgonomic;
  if (std::ranges::count(config.givenFlags, &flag) != 0) origin = jdk::kFlagOriginVmCreation;
  if (std::ranges::count(thread.vm.managementState().managedFlags, &flag) != 0)
    origin = jdk::kFlagOriginManagement;
  const bool writeable = isWriteable(config, flag.name);
  return construct(thread, jdk::kNewFlag, newString(thread, flag.name), boxFlagValue(thread, flag, flags),
                   writeable, writeable, getStatic(thread, origin));
}

Handle newFixedFlagObject(JavaThread& thread, std::string_view setting) {
  std::string_view value = splitOnce(setting, '=').second;
  if (value.empty()) value = setting.starts_with('+') ? "true" : "false";
  const bool isGiven = std::ranges::count(thread.vm.config().options, fmt::format("-XX:{}", setting)) != 0;
  return construct(thread, jdk::kNewFlag, newString(thread, flagNameIn(setting)), newString(thread, value),
                   false, false,
                   getStatic(thread, isGiven ? jdk::kFlagOriginVmCreation : jdk::kFlagOriginDefault));
}

// The name may be of any length, and is no flag's if it is cut.
std::string flagNameFrom(JavaThread& thread, const Handle& name) {
  constexpr size_t kLongestFlagName = 100;
  return toShortUtf8(thread, requireNonNull(thread, name), kLongestFlagName);
}

// Java asks for one flag by name, or with null for all.
int32_t findFlags(JavaThread& thread, const Handle& names, const Handle& results, int32_t capacity) {
  const std::string wanted = names ? flagNameFrom(thread, names.element(0)) : "";
  int32_t count = 0;
  const auto isWanted = [&](std::string_view name) { return count < capacity && (!names || name == wanted); };
  initializeBootClass(thread, jdk::kFlagOrigin);
  for (const FlagInfo& flag : allFlags()) {
    if (isWanted(flag.name)) results.setElement(count++, newFlagObject(thread, flag));
  }
  for (const std::string_view setting : fixedSettings()) {
    if (isWanted(flagNameIn(setting))) results.setElement(count++, newFixedFlagObject(thread, setting));
  }
  return count;
}

// The setting is `sign`, the name and `assignment`.
void setFlag(JavaThread& thread, const Handle& javaName, std::string_view sign, std::string_view assignment) {
  const std::string name = flagNameFrom(thread, javaName);
  if (!isWriteable(thread.vm.config(), name))
    throwNew(thread, errors::kIllegalArgument, "VM Option \"{}\" is not writeable", name);
  ManagementState& state = thread.vm.managementState();
  try {
    thread.vm.safepoints().stopTheWorld(&thread, "SetFlag", [&] {
      const FlagInfo& flag = applyFlagSetting(state.flags, fmt::format("{}{}{}", sign, name, assignment));
      if (std::ranges::count(state.managedFlags, &flag) == 0) state.managedFlags.push_back(&flag);
    });
  } catch (const BadOption& error) {
    throwNew(thread, errors::kIllegalArgument, "{}", error.what());
  }
}

void setBooleanFlag(JavaThread& thread, const Handle& name, bool value) {
  setFlag(thread, name, value ? "+" : "-", "");
}

template <class Number>
void setNumberFlag(JavaThread& thread, const Handle& name, Number value) {
  setFlag(thread, name, "", fmt::format("={}", value));
}

void setTextFlag(JavaThread& thread, const Handle& name, const Handle& value) {
  const std::optional path = toSystemName(thread, requireNonNull(thread, value));
  if (!path) throwNew(thread, errors::kIllegalArgument, "The value is too long, or has a NUL");
  setFlag(thread, name, "", '=' + *path);
}

void dumpHeapForBean(JavaThread& thread, BareRef /*bean*/, const Handle& name, bool collectsFirst) {
  if (!thread.vm.config().grants.files) throwNew(thread, errors::kIo, "{}", errorText(kFilesNotGranted));
  const HostPath path = HostPath::ofString(thread, name);
  if (collectsFirst) thread.vm.heap().collect(thread);
  const int error = dumpHeap(thread, path.text(), 0);
  thread.poll();
  if (error != 0) throwNew(thread, errors::kIo, "{}", std::strerror(error));
}

}  // namespace

DEMI_NATIVES(Flag, "com/sun/management/internal/Flag") = {
    {"initialize", "()V", kDoNothing},
    {"getInternalFlagCount", "()I", kNative<flagCount>},
    {"getAllFlagNames", "()[Ljava/lang/String;", kNative<flagNames>},
    {"getFlags", "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I", kNative<findFlags>},
    {"setBooleanValue", "(Ljava/lang/String;Z)V", kNative<setBooleanFlag>},
    {"setLongValue", "(Ljava/lang/String;J)V", kNative<setNumberFlag<int64_t>>},
    {"setDoubleValue", "(Ljava/lang/String;D)V", kNative<setNumberFlag<double>>},
    {"setStringValue", "(Ljava/lang/String;Ljava/lang/String;)V", kNative<setTextFlag>},
};

DEMI_NATIVES(DiagnosticBean, "com/sun/management/internal/HotSpotDiagnostic") = {
    {"dumpHeap0", "(Ljava/lang/String;Z)V", kNative<dumpHeapForBean>},
};

}  // namespace demi
