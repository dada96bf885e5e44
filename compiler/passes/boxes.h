#pragma once

namespace demi {
struct Class;
struct Field;
}  // namespace demi

namespace demi::ir {

// Where an Integer, or one of its like, keeps its number.
const Field& boxedField(Class& box);

}  // namespace demi::ir
