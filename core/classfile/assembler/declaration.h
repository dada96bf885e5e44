#pragma once

#include <map>

#include "core/classfile/assembler/scanner.h"
#include "core/classfile/code_builder.h"

namespace demi::assembler {

// The directives that a class, a field and a method have in common: .signature, .deprecated and .annotation.
class Declaration {
 public:
  explicit Declaration(ConstantPoolBuilder& pool) : pool_(pool) {}

  // False if the line has none of them.
  bool acceptDirective(Scanner& in);
  // `parameters` counts those of a method.
  void addTo(AttributesBuilder& attributes, uint32_t parameters = 0) const;

 private:
  struct Annotations {
    size_t count = 0;
    ByteWriter bytes;
  };

  void scanAnnotation(Scanner& in);
  void scanElements(Scanner& in, ByteWriter& out, uint32_t depth);
  void scanValues(Scanner& in, ByteWriter& out, uint32_t depth);
  void scanValue(Scanner& in, char tag, uint16_t type, ByteWriter& out, uint32_t depth);
  uint16_t scanType(Scanner& in);

  ConstantPoolBuilder& pool_;
  std::optional<uint16_t> signature_;
  bool isDeprecated_ = false;
  std::optional<ByteWriter> annotationDefault_;
  // By the name of their attribute, and then by parameter.
  std::map<std::string_view, std::vector<Annotations>> annotations_;
};

}  // namespace demi::assembler
