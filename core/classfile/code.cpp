#include "core/classfile/code.h"

#include "core/base/arena.h"

namespace demi {

int32_t Code::lineNumber(const ConstantPool& pool, uint32_t bci) const {
  if (!originalBci.empty()) bci = originalBci[bci];
  int32_t line = -1;
  uint32_t nearest = 0;
  bool exact = false;
  // There may be several tables, and their entries are in no order.
  attributes.forEach(pool, [&](std::string_view name, Bytes contents) {
    if (name != "LineNumberTable") return;
    AttributeReader table(contents);
    for (uint16_t left = table.u2(); left > 0 && !exact; --left) {
      const uint16_t start = table.u2();
      const uint16_t number = table.u2();
      if (start > bci || start < nearest) continue;
      nearest = start;
      line = number;
      exact = start == bci;
    }
  });
  return line;
}

Code decodeCode(Bytes attribute, Arena& arena) {
  AttributeReader reader(attribute);
  Code code;
  code.maxStack = reader.u2();
  code.maxLocals = reader.u2();
  code.bytecode = reader.take(reader.u4());
  const std::span handlers = arena.makeArray<ExceptionHandler>(reader.u2());
  for (ExceptionHandler& handler : handlers) {
    handler = {.start = reader.u2(), .end = reader.u2(), .handler = reader.u2(), .catchType = reader.u2()};
  }
  code.handlers = handlers;
  code.attributes = Attributes(reader.position());
  return code;
}

}  // namespace demi
