#include "runtime/api/jdbc_drivers.h"

#include "runtime/jdk/jdbc.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"

namespace demi {

void JdbcDrivers::prepare(JavaThread& thread) {
  if (platform_.get() == nullptr)
    platform_.set(&loaderOf(thread, call(thread, jdk::kGetPlatformClassLoader)));
}

const Class* JdbcDrivers::driverManager() const {
  const Class* type =
      platform_.get() != nullptr ? findLoadedClass(*platform_.get(), jdk::kDriverManager) : nullptr;
  return type != nullptr && type->isInitialized() ? type : nullptr;
}

void JdbcDrivers::lookAgain(JavaThread& thread, const Loader& plugin) {
  lastPlugin_.set(&plugin);
  const Class* manager = driverManager();
  if (const Field* flag = manager != nullptr ? manager->findField(jdk::kHasLookedForDrivers, "Z") : nullptr)
    mirrorOf(thread, *manager).set(flag->offset, false);
}

void JdbcDrivers::forget(JavaThread& thread, const Loader& plugin) {
  const Class* manager = driverManager();
  const Field* list = manager != nullptr ? manager->findField(jdk::kRegisteredDrivers) : nullptr;
  if (list == nullptr) return;
  const auto registered = mirrorOf(thread, *manager).get<Handle>(list->offset);
  const Handle entries = call(thread, jdk::kCollectionToArray, registered);
  for (int32_t i = 0; i < entries.length(); ++i) {
    const Handle entry = entries.element(i);
    const Field* driver = entry.type().findField(jdk::kDriverOfEntry);
    if (driver != nullptr && entry.get<Handle>(driver->offset).type().loader == &plugin)
      call(thread, jdk::kCollectionRemove, registered, entry);
  }
}

}  // namespace demi
