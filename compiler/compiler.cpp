#include "compiler/compiler.h"

#include "compiler/codegen/code_generator.h"
#include "compiler/codegen/direct_wrapper.h"
#include "compiler/compilation.h"
#include "compiler/pipeline.h"
#include "core/base/flags.h"
#include "core/model/profile.h"

namespace demi {
namespace {

uint32_t sizeOf(const ir::Graph& graph) {
  uint32_t size = 0;
  for (const ir::Block* block : graph.blocks) {
    for (const ir::Node* node = block->first; node != nullptr; node = node->next) ++size;
  }
  return size;
}

std::expected<CompiledCode, Bailout> compileGraph(const CompileRequest& request, CompilerHost& host) {
  ir::Compilation compilation(request, host);
  ir::runPipeline(compilation);
  if (compilation.isOptimizing() && !request.osrBci) {
    MethodProfile::of(*request.method).optimizedSize.set(sizeOf(compilation.graph));
  }
  auto code = generateCode(compilation.graph, compilation.recorder, compilation.cpu, host.stubs(),
                           host.heap(), compilation.flags.VerifyIR);
  if (!code) return std::unexpected(Bailout{std::move(code.error())});
  return std::move(*code);
}

}  // namespace

std::expected<CompiledCode, Bailout> compile(const CompileRequest& request, CompilerHost& host) {
  if (request.level == CompLevel::None) {
    if (std::optional wrapper = generateDirectWrapper(*request.method, host.stubs()))
      return std::move(*wrapper);
  }
  try {
    return compileGraph(request, host);
  } catch (const ir::CompilationTooLarge& limit) {
    return std::unexpected(Bailout{limit.reason});
  }
}

}  // namespace demi
