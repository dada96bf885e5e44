#pragma once

#include <array>

#include "runtime/jdk/rows.h"

namespace demi::jdk {

// A *box* is an object that holds one primitive value, such as an Integer. These are the rows of its class.
struct Box {
  ClassRow type;
  FieldRow value;
  MethodRow valueOf;
  MethodRow unbox;  // intValue(), for an Integer
};

// In the order of JavaType.
inline constexpr std::array kBoxes{
    Box{.type = kBoolean, .value = kBooleanValue, .valueOf = kBooleanValueOf, .unbox = kBooleanBooleanValue},
    Box{.type = kCharacter,
        .value = kCharacterValue,
        .valueOf = kCharacterValueOf,
        .unbox = kCharacterCharValue},
    Box{.type = kFloat, .value = kFloatValue, .valueOf = kFloatValueOf, .unbox = kFloatFloatValue},
    Box{.type = kDouble, .value = kDoubleValue, .valueOf = kDoubleValueOf, .unbox = kDoubleDoubleValue},
    Box{.type = kByte, .value = kByteValue, .valueOf = kByteValueOf, .unbox = kByteByteValue},
    Box{.type = kShort, .value = kShortValue, .valueOf = kShortValueOf, .unbox = kShortShortValue},
    Box{.type = kInteger, .value = kIntegerValue, .valueOf = kIntegerValueOf, .unbox = kIntegerIntValue},
    Box{.type = kLong, .value = kLongValue, .valueOf = kLongValueOf, .unbox = kLongLongValue},
};

// `type` is primitive and not void.
constexpr const Box& boxOf(JavaType type) {
  return kBoxes[std::to_underlying(type) - std::to_underlying(JavaType::Boolean)];
}

}  // namespace demi::jdk
