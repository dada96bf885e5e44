#include "compiler/codegen/site_writer.h"

#include <algorithm>

#include "codecache/debug_info_recorder.h"

namespace demi::codegen {
namespace {

class SiteWriter {
 public:
  SiteWriter(const CodeEmitterContext& context, DebugInfoRecorder& recorder)
      : context_(context), recorder_(recorder) {}

  void write(const EmittedSite& site, uint32_t landingPad) {
    const lir::Program& program = context_.method.program;
    const auto operands = program.operandsAt(site.position);
    nextOperand_ = std::to_address(std::ranges::find(operands, lir::Role::State, &lir::Operand::role));
    objects_.clear();
    const ScopeId scope = writeScope(context_.method.steps[site.position].state);
    locations_.clear();
    for (const lir::Root& root : program.instructions[site.position].roots.in(program.roots)) {
      locations_.push_back(locationOf(root.place));
    }
    recorder_.addSite({.pc = site.pc, .scope = scope, .landingPad = landingPad, .trap = site.trap},
                      locations_);
  }

 private:
  struct WrittenObject {
    const ir::Node* node;
    Location location;
  };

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
    if (value->op == Op::VirtualObject) return writeObject(*value);
    return locationOf(value->isConstant() ? LoweredMethod::Constant{.bits = value->bits}
                                          : LoweredMethod::Constant{.object = value->object});
  }

  Location writeObject(const ir::Node& object) {
    const auto known = std::ranges::find(objects_, &object, &WrittenObject::node);
    if (known != objects_.end()) return known->location;
    const ir::ObjectLayout& layout = *object.layout;
    std::vector<ObjectPart> parts;
    parts.reserve(layout.parts.size());
    for (size_t i = 0; i < layout.parts.size(); ++i) {
      parts.push_back({layout.parts[i].offset, layout.parts[i].type, locationOf(object.input(i))});
    }
    return objects_
        .emplace_back(WrittenObject{&object, recorder_.addObject(*layout.type, layout.length, parts)})
        .location;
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

  const CodeEmitterContext& context_;
  DebugInfoRecorder& recorder_;
  const lir::Operand* nextOperand_ = nullptr;
  std::vector<Location> locations_;
  std::vector<WrittenObject> objects_;  // of the current site
};

}  // namespace

void writeSites(const CodeEmitterContext& context, std::span<const EmittedSite> sites, Assembler& assembler,
                DebugInfoRecorder& recorder) {
  SiteWriter writer(context, recorder);
  for (const EmittedSite& site : sites)
    writer.write(site, site.landingPad ? assembler.offsetOf(*site.landingPad) : 0);
}

}  // namespace demi::codegen
