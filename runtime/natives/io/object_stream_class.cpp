#include "core/model/class.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

// Part of the default serialVersionUID. On HotSpot, asking initializes the class.
bool hasStaticInitializer(JavaThread& thread, const Handle& mirror) {
  Class& type = classOfMirror(requireNonNull(thread, mirror));
  if (type.isArray() || type.isPrimitive()) return false;
  initializeClass(thread, type);
  return type.findMethod("<clinit>", "()V") != nullptr;
}

}  // namespace

DEMI_NATIVES(ObjectStreamClass, "java/io/ObjectStreamClass") = {
    {"initNative", "()V", kDoNothing},
    {"hasStaticInitializer", "(Ljava/lang/Class;)Z", kNative<hasStaticInitializer>},
};

}  // namespace demi
