// HotSpotDiagnosticMXBean, through which libraries dump the heap and read -XX flags. None is writeable.
#include <algorithm>
#include <cstring>

#include "core/base/flag_table.h"
#include "gc/heap.h"
#include "runtime/heap_dump/heap_dump.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/files/host_path.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

int32_t flagCount(JavaThread& /*thread*/) { return static_cast<int32_t>(allFlags().size()); }

Handle flagNames(JavaThread& thread) {
  std::vector<std::string> names;
  for (const FlagInfo& flag : allFlags()) names.emplace_back(flag.name);
  return newStringArray(thread, names);
}

// A VMOption shows any value as text.
Handle newFlagObject(JavaThread& thread, const FlagInfo& flag) {
  const VmConfig& config = thread.vm.config();
  const std::string value = flag.valueIn(config.flags);
  auto origin = value == flag.valueIn(Flags()) ? jdk::kFlagOriginDefault : jdk::kFlagOriginErgonomic;
  if (std::ranges::count(config.givenFlags, &flag) != 0) origin = jdk::kFlagOriginVmCreation;
  initializeBootClass(thread, jdk::kFlagOrigin);
  return construct(thread, jdk::kNewFlag, newString(thread, flag.name), newStringFromUtf8(thread, value),
                   false, false, getStatic(thread, origin));
}

// Java asks for one flag by name, or with null for all.
int32_t findFlags(JavaThread& thread, const Handle& names, const Handle& results, int32_t capacity) {
  const Handle wanted = names ? requireNonNull(thread, names.element(0)) : Handle();
  // The name may be of any length, so it is compared where it is.
  const auto isWanted = [&](const FlagInfo& flag) {
    return !wanted || call(thread, jdk::kObjectEquals, wanted, newString(thread, flag.name));
  };
  int32_t count = 0;
  for (const FlagInfo& flag : allFlags()) {
    if (count < capacity && isWanted(flag)) results.setElement(count++, newFlagObject(thread, flag));
  }
  return count;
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
};

DEMI_NATIVES(DiagnosticBean, "com/sun/management/internal/HotSpotDiagnostic") = {
    {"dumpHeap0", "(Ljava/lang/String;Z)V", kNative<dumpHeapForBean>},
};

}  // namespace demi
