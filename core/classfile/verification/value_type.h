#pragma once

#include <compare>
#include <cstdint>

namespace demi::verification {

// What the verifier knows of one local or operand. A long or a double is followed by a Top.
class ValueType {
 public:
  enum class Kind : uint8_t {
    // These have the numbers that stack maps give them.
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    Object,         // or an array of them; the payload numbers the class's name
    Uninitialized,  // the payload is the bci of the `new`

    PrimitiveArray,  // the payload is the innermost element's descriptor
    OneOf,           // inferred where paths meet; the payload numbers a set of objects and arrays
    ReturnAddress,   // the payload is the bci to return to
  };
  static constexpr uint32_t kMaxPayload = (1 << 20) - 1;

  constexpr ValueType() = default;
  constexpr explicit ValueType(Kind kind, uint32_t payload = 0, uint32_t dimensions = 0)
      : bits_((payload << 12) | (dimensions << 4) | static_cast<uint32_t>(kind)) {}

  constexpr Kind kind() const { return static_cast<Kind>(bits_ & 0xf); }
  constexpr uint32_t dimensions() const { return (bits_ >> 4) & 0xff; }
  constexpr uint32_t payload() const { return bits_ >> 12; }
  constexpr uint32_t bits() const { return bits_; }

  constexpr bool isTop() const { return kind() == Kind::Top; }
  constexpr bool isWide() const { return kind() == Kind::Long || kind() == Kind::Double; }
  constexpr bool isArray() const { return dimensions() > 0; }
  // Null, or an object that is ready for use.
  constexpr bool isInitialized() const {
    return kind() == Kind::Null || kind() == Kind::Object || kind() == Kind::PrimitiveArray ||
           kind() == Kind::OneOf;
  }
  constexpr bool isUninitialized() const {
    return kind() == Kind::Uninitialized || kind() == Kind::UninitializedThis;
  }
  constexpr bool isReference() const { return isInitialized() || isUninitialized(); }
  constexpr bool isArrayOfReferences() const { return dimensions() > (kind() == Kind::Object ? 0U : 1U); }

  // Of an array of references.
  constexpr ValueType component() const { return ValueType(kind(), payload(), dimensions() - 1); }
  constexpr ValueType arrayOf() const { return ValueType(kind(), payload(), dimensions() + 1); }

  constexpr auto operator<=>(const ValueType&) const = default;

 private:
  uint32_t bits_ = 0;
};

inline constexpr ValueType kTop;
inline constexpr ValueType kInt(ValueType::Kind::Int);
inline constexpr ValueType kFloat(ValueType::Kind::Float);
inline constexpr ValueType kDouble(ValueType::Kind::Double);
inline constexpr ValueType kLong(ValueType::Kind::Long);
inline constexpr ValueType kNull(ValueType::Kind::Null);
inline constexpr ValueType kUninitializedThis(ValueType::Kind::UninitializedThis);
// java.lang.Object's name is always the first.
inline constexpr ValueType kObject(ValueType::Kind::Object);

constexpr ValueType primitiveArrayOf(char element) {
  return ValueType(ValueType::Kind::PrimitiveArray, static_cast<uint32_t>(element), 1);
}

// For the descriptor of a primitive type. Those narrower than int are ints.
constexpr ValueType primitiveType(char descriptor) {
  switch (descriptor) {
    case 'J': return kLong;
    case 'F': return kFloat;
    case 'D': return kDouble;
    default: return kInt;
  }
}

}  // namespace demi::verification
