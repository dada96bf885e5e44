#include "compiler/codegen/code_generator.h"

#include "codecache/debug_info_recorder.h"
#include "compiler/codegen/block_layout.h"
#include "compiler/codegen/lowering.h"
#include "compiler/codegen/site_writer.h"
#include "compiler/regalloc/allocator.h"
#include "core/model/method.h"

namespace demi {
namespace codegen {
namespace {

// `shortest` is worth a second pass over the instructions.
MachineCode emitAndDescribe(const CodeEmitterContext& context, DebugInfoRecorder& recorder, bool shortest) {
  for (std::unique_ptr<Assembler> assembler = context.cpu.newAssembler();;) {
    CodeEmitter emitter(context, *assembler);
    const uint32_t mainSize = emitter.emitMethod();
    if (std::unique_ptr<Assembler> better = assembler->secondPass(shortest)) {
      assembler = std::move(better);
      continue;
    }
    writeSites(context, emitter.sites(), *assembler, recorder);
    MachineCode code = assembler->takeCode();
    code.stubSize = static_cast<uint32_t>(code.bytes.size()) - mainSize;
    return code;
  }
}

}  // namespace
}  // namespace codegen

std::expected<CompiledCode, std::string> generateCode(ir::Graph& graph, DebugInfoRecorder& recorder,
                                                      const codegen::Cpu& cpu, const Stubs& stubs,
                                                      const HeapAccess& heap, bool verify) {
  using namespace codegen;  // NOLINT(google-build-using-namespace)
  LoweredMethod method = Lowering(graph, cpu, heap).run();
  if (!lir::allocateRegisters(method.program, hostTarget().allocatable, hostTarget().scratch)) {
    return std::unexpected("too many live values");
  }
  const FrameLayout frame(method);
  if (frame.size() > FrameLayout::kMaxSize) return std::unexpected("frame too large");
  if (const std::string fault = verify ? lir::findAllocationFault(method.program) : ""; !fault.empty()) {
    DEMI_UNREACHABLE((graph.method.qualifiedName() + ": " + fault).c_str());
  }

  // Profiled code is soon replaced.
  const bool isFinal = !isProfiled(graph.level);
  const BlockLayout layout(method);
  OopTable oops;
  const CodeEmitterContext context{method, frame, layout, cpu, stubs, heap, oops, graph.arena, isFinal};
  MachineCode code = emitAndDescribe(context, recorder, isFinal);
  return CompiledCode{.machineCode = std::move(code),
                      .frameSize = frame.size(),
                      .oops = oops.take(),
                      .debugInfo = recorder.finish()};
}

}  // namespace demi
