#pragma once

#include <vector>

#include "runtime/invoke/generated_class.h"

namespace demi {

// Emits code that joins texts and values as the JDK's method handles would, and with the same helpers: it
// measures the pieces, allocates one array of the exact size, and fills that from its end.
class Concatenation {
 public:
  // It uses the locals from `firstFreeLocal` on.
  Concatenation(GeneratedCode& code, uint32_t firstFreeLocal) : code_(code), nextLocal_(firstFreeLocal) {}

  // `text` is modified UTF-8, and outlives this.
  void addText(std::string_view text);
  // Takes the value from the top of the operand stack.
  void addValue(std::string_view descriptor);
  void returnString();

 private:
  struct Piece {
    std::string_view text;  // empty for a value
    JavaType type = JavaType::Reference;
    uint32_t local = 0;
  };

  JavaType prepareValue(std::string_view descriptor);
  void measure();
  void allocate(uint32_t buffer);
  JavaType push(const Piece& piece);

  GeneratedCode& code_;
  uint32_t nextLocal_;
  std::vector<Piece> pieces_;
  // As StringConcatHelper counts: the length in the low half, and above it 1 if Latin-1 will not do.
  int64_t lengthAndCoder_ = 0;
};

}  // namespace demi
