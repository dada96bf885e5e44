#include "runtime/natives/native.h"

#include "core/model/class.h"
#include "core/model/loader.h"

namespace demi {
namespace {

// A method is looked up once and most names differ in length, so a search costs less than any index would
// to build.
constexpr std::array kNativeGroups{&kLangNatives,   &kInternalNatives, &kIoNatives,  &kReflectNatives,
                                   &kInvokeNatives, &kNioNatives,      &kZipNatives, &kManagementNatives};

NativeFunction findInTable(const NativeClass& table, const Method& method) {
  if (table.name != method.holder->name) return nullptr;
  for (const NativeMethod& entry : table.methods) {
    if (entry.name == method.name() && entry.descriptor == method.descriptor()) return entry.function;
  }
  return nullptr;
}

void replaceMethods(Class& type, const NativeClass& table) {
  for (const NativeMethod& entry : table.methods) {
    if (Method* method = type.findMethod(entry.name, entry.descriptor)) {
      method->body().nativeFunction.set(reinterpret_cast<const void*>(entry.function));
    }
  }
}

}  // namespace

Slot doNothing(JavaThread& /*thread*/, const Slot* /*arguments*/) { return {}; }

NativeFunction findNative(const Method& method) {
  // Any other loader could give a class of its own one of the JDK's names.
  if (!method.holder->loader->isBoot()) return nullptr;
  for (const NativeGroup* group : kNativeGroups) {
    for (const NativeClass* table : group->classes) {
      if (const NativeFunction function = findInTable(*table, method)) return function;
    }
  }
  return nullptr;
}

void installReplacements(Class& type) {
  if (!type.loader->isBoot()) return;
  for (const NativeGroup* group : kNativeGroups) {
    for (const NativeClass* table : group->replacements) {
      if (table->name == type.name) replaceMethods(type, *table);
    }
  }
}

}  // namespace demi
