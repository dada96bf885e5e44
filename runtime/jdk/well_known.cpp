#include "runtime/jdk/well_known.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/class.h"
#include "runtime/options/vm_config.h"

namespace demi {
namespace {

struct KnownFieldRow {
  KnownClass holder;
  std::string_view name;
};

#define DEMI_KNOWN_CLASS_NAME(known, name) std::string_view{name},
constexpr std::array kKnownClassNames{DEMI_KNOWN_CLASSES(DEMI_KNOWN_CLASS_NAME)};
#undef DEMI_KNOWN_CLASS_NAME

#define DEMI_KNOWN_FIELD_ROW(known, holder, name) KnownFieldRow{KnownClass::holder, name},
constexpr std::array kKnownFieldRows{DEMI_KNOWN_FIELDS(DEMI_KNOWN_FIELD_ROW)};
#undef DEMI_KNOWN_FIELD_ROW

}  // namespace

Class& WellKnown::primitiveArray(JavaType element) const { return *primitive(element).arrayClass.get(); }

std::string_view WellKnown::nameOf(KnownClass known) { return kKnownClassNames[std::to_underlying(known)]; }

KnownClass WellKnown::named(std::string_view name) {
  return static_cast<KnownClass>(std::ranges::find(kKnownClassNames, name) - kKnownClassNames.begin());
}

void WellKnown::record(KnownClass known, Class& type) {
  for (size_t i = 0; i < kKnownFieldRows.size(); ++i) {
    const auto& [holder, name] = kKnownFieldRows[i];
    if (holder != known) continue;
    const Field* field = type.findField(name);
    if (field == nullptr)
      throw VmError(fmt::format("This is not JDK 17: {} has no field {}", type.javaName(), name));
    offsets_[i] = field->offset;
  }
  classes_[std::to_underlying(known)].set(&type);
}

void WellKnown::recordPrimitive(Class& type) { primitives_[std::to_underlying(type.elementType)] = &type; }

}  // namespace demi
