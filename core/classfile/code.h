#pragma once

#include <vector>

#include "core/classfile/attributes.h"

namespace demi {

class Arena;

struct ExceptionHandler {
  uint32_t start;
  uint32_t end;
  uint32_t handler;
  uint16_t catchType;  // a Class constant, or 0 for any

  bool covers(uint32_t bci) const { return start <= bci && bci < end; }
};

// A decoded Code attribute.
struct Code {
  uint16_t maxStack = 0;
  uint16_t maxLocals = 0;
  Bytes bytecode;
  std::span<const ExceptionHandler> handlers;
  Attributes attributes;
  // Empty unless subroutines were inlined: for each bci, the one in the class file that it came from.
  std::span<const uint16_t> originalBci;

  // Its LineNumberTable attributes as one zero-run stream, in order of bci.
  std::vector<uint8_t> encodeLineTable(const ConstantPool& pool) const;
  // -1 where the table does not say.
  int32_t lineNumber(Bytes lineTable, uint32_t bci) const;
};

Code decodeCode(Bytes attribute, Arena& arena);

}  // namespace demi
