#pragma once

#include "compiler/codegen/code_emitter.h"

namespace demi::codegen {

// Ends the current block with a search for `key` among the node's cases. It destroys `index`.
void emitSwitch(CodeEmitter& emitter, const ir::Node& node, Reg key, Reg index);

}  // namespace demi::codegen
