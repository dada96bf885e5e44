// HotSpotDiagnosticMXBean, through which libraries read -XX flags. None is writeable.
#include "core/base/flags.h"

#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/support/strings.h"
#include "runtime/vm.h"

namespace demi {
namespace {

constexpr std::string_view kFlagClass = "com/sun/management/internal/Flag";

struct FlagSetting {
  std::string_view name;
  std::string value;
  bool isDefault;
};

std::vector<FlagSetting> flagSettings(const Flags& flags) {
  const Flags defaults;
#define DEMI_FLAG_SETTING(type, name, ...) \
  {#name, fmt::format("{}", flags.name), flags.name == defaults.name},
  return {DEMI_FLAGS(DEMI_FLAG_SETTING)};
#undef DEMI_FLAG_SETTING
}

int32_t flagCount(JavaThread& thread) { return static_cast<int32_t>(flagSettings(thread.vm.flags()).size()); }

Handle flagNames(JavaThread& thread) {
  std::vector<std::string> names;
  for (const FlagSetting& flag : flagSettings(thread.vm.flags())) names.emplace_back(flag.name);
  return newStringArray(thread, names);
}

// A VMOption shows any value as text.
Handle newFlagObject(JavaThread& thread, const FlagSetting& flag) {
  const auto origin = callStatic<Handle>(thread, "com/sun/management/VMOption$Origin", "valueOf",
                                         "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;",
                                         newString(thread, flag.isDefault ? "DEFAULT" : "VM_CREATION"));
  return construct(thread, kFlagClass,
                   "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V",
                   newString(thread, flag.name), newString(thread, flag.value), false, false, origin);
}

// Java asks for one flag by name, or with null for all.
int32_t findFlags(JavaThread& thread, const Handle& names, const Handle& results, int32_t capacity) {
  const std::string wanted = names ? toUtf8(thread, requireNonNull(thread, names.element(0))) : "";
  int32_t count = 0;
  for (const FlagSetting& flag : flagSettings(thread.vm.flags())) {
    if (count < capacity && (!names || flag.name == wanted))
      results.setElement(count++, newFlagObject(thread, flag));
  }
  return count;
}

void refuseHeapDump(JavaThread& thread) {
  throwNew(thread, errors::kUnsupportedOperation, "Demi does not support heap dumps");
}

constexpr auto kFlagMethods = std::to_array<NativeMethod>({
    {"initialize", "()V", doNothing},
    {"getInternalFlagCount", "()I", kNative<flagCount>},
    {"getAllFlagNames", "()[Ljava/lang/String;", kNative<flagNames>},
    {"getFlags", "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I", kNative<findFlags>},
});

constexpr auto kDiagnosticMethods = std::to_array<NativeMethod>({
    {"dumpHeap0", "(Ljava/lang/String;Z)V", kNative<refuseHeapDump>},
});

}  // namespace

extern constinit const NativeClass kFlagNatives{kFlagClass, kFlagMethods};
extern constinit const NativeClass kDiagnosticBeanNatives{"com/sun/management/internal/HotSpotDiagnostic",
                                                          kDiagnosticMethods};

}  // namespace demi
