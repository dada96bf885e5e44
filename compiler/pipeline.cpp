#include "compiler/pipeline.h"

#include "compiler/compilation.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/graph_verifier.h"
#include "compiler/ir/printer.h"
#include "compiler/passes/passes.h"
#include "compiler/vectorizer/vectorizer.h"
#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/model/method.h"

namespace demi::ir {
namespace {

enum class Runs : uint8_t {
  Always,
  AtLevel4,  // unless -XX:DisablePasses names it
  ForLoops,  // likewise, and only if there are any
};

struct Pass {
  std::string_view name;
  void (*run)(Compilation&);
  Runs when;
};

// clang-format off
constexpr auto kPipeline = std::to_array<Pass>({
    {"parse",             buildGraph,           Runs::Always},
    {"simplify",          simplify,             Runs::AtLevel4},
    {"merge-blocks",      mergeBlocks,          Runs::AtLevel4},
    {"thread-jumps",      threadJumps,          Runs::AtLevel4},
    {"loads",             eliminateLoads,       Runs::AtLevel4},
    {"short-loops",       unrollShortLoops,     Runs::ForLoops},
    {"escape-analysis",   replaceAllocations,   Runs::AtLevel4},
    {"expand-boxes",      expandBoxes,          Runs::Always},
    {"coarsen-locks",     coarsenLocks,         Runs::AtLevel4},
    {"invariants",        hoistInvariants,      Runs::ForLoops},
    {"peel",              peelLoops,            Runs::ForLoops},
    {"unswitch",          unswitchLoops,        Runs::ForLoops},
    {"loads",             eliminateLoads,       Runs::ForLoops},
    {"bounds",            boundLoops,           Runs::ForLoops},
    {"trip-counts",       countTrips,           Runs::ForLoops},
    {"alignment-checks",  hoistAlignmentChecks, Runs::ForLoops},
    {"range-checks",      eliminateRangeChecks, Runs::ForLoops},
    {"raw-indices",       indexRawAccesses,     Runs::ForLoops},
    {"polls",             removePolls,          Runs::ForLoops},
    {"invariants",        hoistInvariants,      Runs::ForLoops},
    {"drop-refinements",  dropRefinements,      Runs::Always},
    {"raw-floats",        retypeRawFloats,      Runs::AtLevel4},
    {"stores",            eliminateStores,      Runs::AtLevel4},
    {"dead-code",         removeDeadCode,       Runs::AtLevel4},
    {"merge-blocks",      mergeBlocks,          Runs::AtLevel4},
    {"selects",           makeSelects,          Runs::AtLevel4},
    {"vectorize",         vectorizeLoops,       Runs::ForLoops},
    {"unroll",            unrollLoops,          Runs::ForLoops},
    {"loads",             eliminateLoads,       Runs::ForLoops},
    {"offsets",           foldOffsets,          Runs::AtLevel4},
    {"due-polls",         settleDuePolls,       Runs::Always},
    {"dead-code",         removeDeadCode,       Runs::Always},
    {"merge-blocks",      mergeBlocks,          Runs::Always},
    {"barriers",          elideBarriers,        Runs::AtLevel4},
});
// clang-format on

bool isEnabled(const Pass& pass, const Compilation& compilation) {
  if (pass.when == Runs::Always) return true;
  if (pass.when == Runs::ForLoops && compilation.graph.loops.empty()) return false;
  const std::string& disabled = compilation.flags.DisablePasses;
  return compilation.isOptimizing() &&
         (disabled.empty() || !fmt::format(",{},", disabled).contains(fmt::format(",{},", pass.name)));
}

void printGraph(Compilation& compilation, std::string_view stage) {
  const Graph& graph = compilation.graph;
  compilation.host.log().print("IR of {}{} at level {}, after {}:\n{}\n", graph.method.qualifiedName(),
                               graph.isOsr() ? fmt::format(" @ {}", graph.osrBci) : "",
                               std::to_underlying(graph.level), stage, toText(graph));
}

void verifyGraph(const Graph& graph, const Pass& pass) {
  const std::string fault = findFault(graph);
  if (fault.empty()) return;
  DEMI_UNREACHABLE(
      fmt::format("bad IR of {} after {}: {}", graph.method.qualifiedName(), pass.name, fault).c_str());
}

}  // namespace

void runPipeline(Compilation& compilation) {
  const Flags& flags = compilation.flags;
  const bool isPrinted =
      !flags.PrintIR.empty() && compilation.graph.method.qualifiedName().contains(flags.PrintIR);
  for (const Pass& pass : kPipeline) {
    if (!isEnabled(pass, compilation)) continue;
    pass.run(compilation);
    compilation.host.checkStillWanted();
    if (isPrinted && flags.Verbose) printGraph(compilation, pass.name);
    if (flags.VerifyIR) verifyGraph(compilation.graph, pass);
  }
  if (isPrinted && !flags.Verbose) printGraph(compilation, "all passes");
}

}  // namespace demi::ir
