#pragma once

#include <vector>

#include "core/classfile/jimage.h"

namespace demi {

// Undoes each of the layers that jlink --compress wrapped a resource in. Throws BadImage.
std::vector<uint8_t> expandResource(const JImage& image, Bytes stored);

[[noreturn]] void throwTruncatedImage();

}  // namespace demi
