#include "compiler/codegen/site_writer.h"

#include <algorithm>

#include "codecache/debug_info_recorder.h"

namespace demi::codegen {
namespace {

class SiteWriter {
 public:
  SiteWriter(const EmitterContext& context, DebugInfoRecorder& recorder)
      : context_(context), recorder_(recorder) {}

  void write(const EmittedSite& site, uint32_t landingPad) {
    const lir::Program& program = context_.method.program;
    const auto operands = program.operandsAt(site.position);
    nextOperand_ = std::to_address(std::ranges::find(operands, lir::Role::State, &lir::Operand::role));
    const ScopeId scope = writeScope(context_.method.steps[site.position].state);
    locations_.clear();
    for (const lir::Root& root : program.instructions[site.position].roots.in(program.roots)) {
      locations_.push_back(locationOf(root.place));
    }
    recorder_.addSite({.pc = site.pc, .scope = scope, .landingPad = landingPad, .trap = site.trap},
                      locations_);
  }

 private:
  ScopeId writeScope(const ir::FrameState* state) {
    if (state == nullptr) return ScopeId::None;
    const ScopeId caller = writeScope(state->caller);
    locations_.clear();
    for (const ir::Node* value : state->values) locations_.push_back(locationOf(value));
    const std::span all(locations_);
    return recorder_.addScope(
        {.caller = caller, .method = state->method, .bci = state->bci, .resume = state->resume},
        all.first(state->localCount), all.subspan(state->localCount));
  }

  Location locationOf(const ir::Node* value) {
    if (needsPlace(value)) return locationOf(nextOperand_++->place);
    if (value == nullptr) return {};
    return locationOf(value->isConstant() ? LoweredMethod::Constant{.bits = value->bits}
                                          : LoweredMethod::Constant{.object = value->object});
  }

  Location locationOf(Place place) {
    if (place.is(Place::Kind::Constant)) return locationOf(context_.method.constants[place.index()]);
    return place.isRegister() ? Location::inRegister(place.index())
                              : Location::onStack(context_.frame.wordOf(place));
  }

  Location locationOf(const LoweredMethod::Constant& constant) {
    if (constant.object == nullptr) return Location::constant(constant.bits);
    return Location::oop(context_.oops.indexOf(constant.object));
  }

  const EmitterContext& context_;
  DebugInfoRecorder& recorder_;
  const lir::Operand* nextOperand_ = nullptr;
  std::vector<Location> locations_;
};

}  // namespace

void writeSites(const EmitterContext& context, std::span<const EmittedSite> sites, Assembler& assembler,
                DebugInfoRecorder& recorder) {
  SiteWriter writer(context, recorder);
  for (const EmittedSite& site : sites)
    writer.write(site, site.landingPad ? assembler.offsetOf(*site.landingPad) : 0);
}

}  // namespace demi::codegen
