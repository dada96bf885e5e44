#include "core/base/arena.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jimage.h"
#include "tests/core/toy_image.h"
#include "tests/fuzz/targets.h"

namespace demi {

void fuzzImage(Bytes input) {
  for (const std::string_view name : kToyImageClasses) {
    try {
      Arena arena;
      const JImage image(input);
      if (const std::optional found = image.findClass(name)) {
        parseClassFile(image.contents(*found, arena), name, FormatChecks::Bounds, arena);
      }
    } catch (const BadImage&) {
      // refused
    } catch (const BadClassFile&) {
      // refused
    }
  }
}

}  // namespace demi
