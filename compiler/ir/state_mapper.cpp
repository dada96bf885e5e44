#include "compiler/ir/state_mapper.h"

namespace demi::ir {

std::span<Node*> StateMapper::mapValues(std::span<Node*> values) {
  std::span<Node*> result = values;
  for (size_t i = 0; i < values.size(); ++i) {
    Node* value = values[i] != nullptr ? mapValue(current(values[i])) : nullptr;
    if (value == values[i]) continue;
    if (result.data() == values.data()) result = graph_.arena.copy(values);
    result[i] = value;
  }
  return result;
}

Node* StateMapper::mapValue(Node* value) {
  value = exchange_(value);
  if (value->op != Op::VirtualObject) return value;
  if (const auto found = objects_.find(value); found != objects_.end()) return found->second;
  const std::span parts = mapValues(value->inputs);
  Node* object = value;
  if (parts.data() != value->inputs.data()) {
    object = graph_.copyOf(*value);
    object->inputs = List(parts);
  }
  return objects_[value] = object;
}

FrameState* StateMapper::operator()(FrameState* state) {
  if (state == nullptr) return nullptr;
  if (const auto found = states_.find(state); found != states_.end()) return found->second;
  graph_.checkSize();
  FrameState mapped = *state;
  mapped.caller = (*this)(state->caller);
  mapped.values = mapValues(state->values);
  const bool isSame = mapped.caller == state->caller && mapped.values.data() == state->values.data();
  return states_[state] = isSame ? state : graph_.arena.make<FrameState>(mapped);
}

}  // namespace demi::ir
