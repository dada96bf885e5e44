// Prints the image that fuzzing the image reader starts from.
#include "tests/core/toy_image.h"

#include <cstdio>

int main() {
  const std::string image = demi::makeToyImage();
  return std::fwrite(image.data(), 1, image.size(), stdout) == image.size() ? 0 : 1;
}
