#pragma once

#include "compiler/ir/node.h"

namespace demi::ir {

IntRange rangeOf(JavaType type);

// Tightens the range of an Int by its operation and the ranges of its inputs.
void narrowRange(Node& node);

}  // namespace demi::ir
