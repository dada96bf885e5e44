#include "compiler/ir/printer.h"

#include <fmt/core.h>

#include "compiler/ir/graph.h"
#include "core/model/class.h"

namespace demi::ir {
namespace {

constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"Void", "Int", "Long", "Float", "Double", "Reference", "Address", "Vector"});
constexpr auto kConditionNames =
    std::to_array<std::string_view>({"==", "!=", "<", ">=", ">", "<=", "<u", ">=u", ">u", "<=u"});
constexpr auto kOrderNames =
    std::to_array<std::string_view>({"", " opaque", " store-store", " acquire", " release", " volatile"});

std::string listText(std::span<Node* const> values);

std::string constantText(const Node& node) {
  constexpr int64_t kLikelyPointer = int64_t{1} << 32;
  switch (node.type) {
    case Type::Reference: return "null";
    case Type::Float: return fmt::format("{}f", std::bit_cast<float>(static_cast<int32_t>(node.bits)));
    case Type::Double: return fmt::format("{}d", std::bit_cast<double>(node.bits));
    case Type::Long:
      return node.bits >= kLikelyPointer ? fmt::format("{:#x}L", node.bits) : fmt::format("{}L", node.bits);
    default: return fmt::format("{}", node.bits);
  }
}

std::string valueText(const Node* node) {
  if (node == nullptr) return "_";
  switch (node->op) {
    case Op::Constant: return constantText(*node);
    case Op::ObjectConstant: return fmt::format("<{}>", node->facts.type->name);
    case Op::VirtualObject:
      return fmt::format("new {}({})", node->layout->type->name, listText(node->inputs));
    default: return fmt::format("v{}", node->id);
  }
}

std::string listText(std::span<Node* const> values) {
  std::string text;
  for (const Node* value : values) text += (text.empty() ? "" : ", ") + valueText(value);
  return text;
}

std::string accessText(const Node& node) {
  const Access& access = node.access;
  const std::string_view order = kOrderNames[std::to_underlying(access.order)];
  if (node.op == Op::Fence) return std::string(order);
  if (access.field != nullptr) return fmt::format(" .{}{}", access.field->name(), order);
  const std::string lanes = isVector(node.op) ? fmt::format("x{}", access.lanes) : "";
  return fmt::format(" {}{}<<{}{:+}{}", descriptorOf(access.type), lanes, access.shift, access.offset, order);
}

std::string lanesText(const Lanes& lanes) {
  std::string text = lanes.op != Op::Constant ? fmt::format(" {}", infoOf(lanes.op).name) : "";
  if (lanes.op == Op::Compare)
    text += fmt::format(" {}", kConditionNames[std::to_underlying(lanes.condition)]);
  if (lanes.op == Op::Convert) text += fmt::format(" {} to", descriptorOf(lanes.from));
  return fmt::format("{} {}x{}", text, descriptorOf(lanes.type), lanes.count);
}

std::string payloadText(const Node& node) {
  switch (node.info().payload) {
    case Payload::Bits: return fmt::format(" #{}", node.bits);
    case Payload::Trap: return fmt::format(" {}", nameOf(node.trap.reason));
    case Payload::Access: return accessText(node);
    case Payload::Lanes: return lanesText(node.lanes);
    case Payload::Class: return fmt::format(" {}", node.allocated->name);
    case Payload::Entry: return fmt::format(" {}", kRuntimeEntries[std::to_underlying(node.entry)].name);
    case Payload::Function: return fmt::format(" {}", node.function.name);
    default: return {};
  }
}

std::string stateText(const FrameState& state) {
  const std::string caller = state.caller != nullptr ? stateText(*state.caller) + " " : "";
  return fmt::format("{}{}{}{}({} | {})", caller, state.method->name(),
                     state.resume == Resume::After ? '>' : '@', state.bci, listText(state.locals()),
                     listText(state.stack()));
}

std::string blockListText(const List<Block*>& blocks) {
  std::string text;
  for (const Block* block : blocks) text += fmt::format(" B{}", block->id);
  return text;
}

}  // namespace

std::string toText(const Node& node) {
  if (node.has(kFloats)) return valueText(&node);
  std::string text = fmt::format("v{} = {}", node.id, node.info().name);
  if (node.type != Type::Void) text += fmt::format(".{}", kTypeNames[std::to_underlying(node.type)]);
  text += payloadText(node);
  std::span<Node* const> inputs = node.inputs;
  if (node.has(kCompares)) {
    text += fmt::format(" {} {} {}", valueText(inputs[0]),
                        kConditionNames[std::to_underlying(node.condition)], valueText(inputs[1]));
    inputs = inputs.subspan(2);
  }
  if (!inputs.empty()) text += " " + listText(inputs);
  if (node.state != nullptr) text += fmt::format("  [{}]", stateText(*node.state));
  return text;
}

std::string toText(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text +=
        fmt::format("B{}{}{}  frequency {:.3g}{}{}\n", block->id, block->predecessors.empty() ? "" : " from",
                    blockListText(block->predecessors), block->frequency, block->isCold ? ", cold" : "",
                    block->loop != nullptr ? fmt::format(", in loop B{}", block->loop->header->id) : "");
    for (const Node* phi : block->phis) text += fmt::format("  {}\n", toText(*phi));
    for (const Node* node : block->nodes()) {
      const bool leadsOn = node == block->last && !block->successors.empty();
      text += fmt::format("  {}{}\n", toText(*node), leadsOn ? " ->" + blockListText(block->successors) : "");
    }
  }
  return text;
}

}  // namespace demi::ir
