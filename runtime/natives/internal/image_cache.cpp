// ImageIO buffers a stream in a temporary file if it has the permission, and otherwise in memory.
#include "runtime/natives/native.h"
#include "runtime/objects/fields.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Null makes it ask the security manager.
Handle mayCacheImagesInFiles(JavaThread& thread) {
  return thread.vm.config().grants.files ? Handle() : box(thread, JavaType::Boolean, Slot::of(false));
}

}  // namespace

DEMI_REPLACEMENTS(ImageCache, "javax/imageio/ImageIO$CacheInfo") = {
    {"getHasPermission", "()Ljava/lang/Boolean;", kNative<mayCacheImagesInFiles>},
};

}  // namespace demi
