#pragma once

#include "compiler/codegen/code_emitter.h"

namespace demi {
class DebugInfoRecorder;
}

namespace demi::codegen {

// Describes each site to the recorder: its frame states, where the allocator has left their values, and its
// oop map.
void writeSites(const CodeEmitterContext& context, std::span<const EmittedSite> sites, Assembler& assembler,
                DebugInfoRecorder& recorder);

}  // namespace demi::codegen
