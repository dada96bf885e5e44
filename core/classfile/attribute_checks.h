#pragma once

#include "core/classfile/constant_checks.h"

namespace demi {

// What a table of attributes belongs to.
struct AttributeOwner {
  enum Kind : uint8_t { Class = 1, Field = 2, Method = 4, Code = 8, RecordComponent = 16 };

  Kind kind;
  AccessFlags access;
  std::string_view descriptor;  // of a field
  uint32_t argumentSlots = 0;   // of a method
  uint32_t codeLength = 0;      // of code, as is the next
  uint32_t maxLocals = 0;
};

// Checks the table of attributes at `in`, and moves past it. Afterwards AttributeReader may read any that the
// format defines for such an owner, and the constants that they name have the right tags. The exceptions,
// which reflection or the verifier checks, are annotations, stack maps and the names in MethodParameters.
void checkAttributes(ConstantChecker& constants, const AttributeOwner& owner, ByteReader& in);

// For a class, or an entry of InnerClasses.
void checkClassFlags(const ConstantChecker& constants, AccessFlags access);

}  // namespace demi
