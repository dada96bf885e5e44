#pragma once

namespace demi::ir {

class Compilation;
struct Node;

// Constant folding and algebra on one node, whose inputs are current. Returns a constant or an earlier node
// with the same value, or else `node` itself, perhaps in a cheaper form, and with its range worked out.
Node* fold(Compilation& compilation, Node* node);

// When a guard goes, the Refine nodes that relied on it get one of these Int constants in its place.
enum class Proof {
  FromPosition,  // a branch on the way here
  FromValues,    // the compared values themselves
};

}  // namespace demi::ir
