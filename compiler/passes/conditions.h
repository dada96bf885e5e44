#pragma once

#include <optional>

#include "compiler/ir/node.h"

namespace demi::ir {

struct Test {
  ConditionCode condition;
  Node* a;
  Node* b;

  static Test of(const Node& node) {
    return {.condition = node.condition, .a = node.input(0), .b = node.input(1)};
  }
  void storeIn(Node& node) const {
    node.condition = condition;
    node.inputs[0] = a;
    node.inputs[1] = b;
  }
  Test operator!() const { return {.condition = negated(condition, a->type), .a = a, .b = b}; }
  Test reversed() const { return {.condition = swapped(condition), .a = b, .b = a}; }
};

// A set of the ways in which two values can be ordered, with and without sign.
using Orderings = uint8_t;

// Those in which the test holds.
Orderings orderingsWhere(const Test& test);
// Those that what is known of the two values themselves allows.
Orderings possibleOrderings(const Test& test);
// The test's outcome, if it is the same for all of `possible`.
std::optional<bool> outcomeOf(const Test& test, Orderings possible);

// With any constant on the right, and testing what a comparison compared rather than its result.
Test canonical(Test test);

}  // namespace demi::ir
