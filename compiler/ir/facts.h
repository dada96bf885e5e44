#pragma once

#include <optional>

#include "compiler/ir/node.h"

namespace demi::ir {

// Of a reference that is null or an instance of `type`.
ReferenceFacts factsOfInstance(Class& type);
// What is known when both are.
ReferenceFacts combined(ReferenceFacts a, ReferenceFacts b);
// Whether a value with these facts, if it is not null, is an instance of `type`.
std::optional<bool> isInstance(ReferenceFacts facts, const Class& type);
// Gives a phi the facts, or the range, that hold of all its inputs.
void inferFromInputs(Node& phi);

// How the heap and the VM's own structures are accessed. fieldAccess does not know that the collector may
// clear a Reference's referent, so for a field that might be that one, use Compilation::accessTo.
Access fieldAccess(const Field& field);
Access elementAccess(JavaType type);
Access immutableAccess(JavaType type, size_t offset);
Access rawAccess(JavaType type, size_t offset = 0, MemoryOrder order = MemoryOrder::Plain);
bool isArrayLength(const Node& node);
// The one instance field of Integer, or of another class of boxes.
const Field& boxedField(const Class& box);

}  // namespace demi::ir
