// Demi has no screen, whatever DISPLAY and the property java.awt.headless say.
#include "runtime/natives/native.h"

namespace demi {

DEMI_REPLACEMENTS(GraphicsEnvironment, "java/awt/GraphicsEnvironment") = {
    {"isHeadless", "()Z", kReturn<true>},
    {"isHeadlessInstance", "()Z", kReturn<true>},
};

}  // namespace demi
