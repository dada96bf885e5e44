#include "runtime/natives/native_class.h"

#include <fmt/core.h>

#include "core/base/check.h"
#include "core/model/class.h"
#include "runtime/jdk/rows.h"

namespace demi {
namespace {

// A function that is wrong about the receiver would read each argument from its neighbour's place.
NativeFunction functionFor(const Method& method, const NativeMethod& row) {
  if (method.holder->isBootPatch() && !row.fits(method.access.isStatic())) return nullptr;
  if (kAssertions && !row.fits(method.access.isStatic())) {
    DEMI_UNREACHABLE(fmt::format("the function for {}.{}{} must take {} receiver", method.holder->name,
                                 row.name(), row.descriptor(), method.access.isStatic() ? "no" : "the")
                         .c_str());
  }
  return row.function();
}

}  // namespace

// A method is looked up once and most names differ in length, so a search costs less than any index would
// to build.
NativeFunction NativeTables::find(const Method& method, jdk::Version version) const {
  if (!method.holder->isInBootModule) return nullptr;
  NativeFunction ofLaterRelease = nullptr;
  for (const NativeClass* table : natives) {
    if (table->name != method.holder->name) continue;
    for (const NativeMethod& row : *table->methods) {
      if (row.name() != method.name() || row.descriptor() != method.descriptor()) continue;
      if (row.versions().has(version)) return functionFor(method, row);
      if (ofLaterRelease == nullptr && row.versions().hasLaterThan(version) &&
          row.fits(method.access.isStatic()))
        ofLaterRelease = row.function();
    }
  }
  return ofLaterRelease;
}

void NativeTables::replaceMethodsOf(Class& type, jdk::Version version) const {
  // Math's replacements are there to agree with its intrinsics, which a patch does not have, and those of the
  // next two only for speed. The VM cannot do without the others.
  if (type.isBootPatch() &&
      (jdk::kMath.matches(type) || jdk::kStrictMath.matches(type) || jdk::kAccessorFactory.matches(type)))
    return;
  for (const NativeClass* table : replacements) {
    if (table->name != type.name) continue;
    for (const NativeMethod& row : *table->methods) {
      if (!row.versions().has(version)) continue;
      if (Method* method = type.findMethod(row.name(), row.descriptor()))
        method->body().nativeFunction.set(reinterpret_cast<const void*>(functionFor(*method, row)));
    }
  }
}

}  // namespace demi
