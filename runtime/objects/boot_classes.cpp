#include "runtime/objects/boot_classes.h"

#include "core/model/class.h"
#include "runtime/objects/class_source.h"
#include "runtime/objects/fields.h"

namespace demi {

Class& loadBootClass(JavaThread& thread, jdk::ClassRow row) {
  notePossibleSafepoint();
  Class* type = thread.vm.jdk().find(row);
  return type != nullptr ? *type : thread.vm.classSource().bootClass(thread, row.name());
}

Class& initializeBootClass(JavaThread& thread, jdk::ClassRow row) {
  Class& type = loadBootClass(thread, row);
  if (!type.isInitialized()) thread.vm.classSource().initialize(thread, type);
  return type;
}

bool isInstanceOf(const Handle& object, jdk::ClassRow row) {
  const NoSafepointScope noSafepoint;
  if (!object) return false;
  const Class* type = jdkOf(object).find(row);
  return type != nullptr && object.type().isSubtypeOf(*type);
}

}  // namespace demi
