#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace demi {

// what() is "LINE:COLUMN: error: MESSAGE", ready to follow a file's name and a colon. Both count from 1.
class AssemblyError : public std::runtime_error {
 public:
  AssemblyError(uint32_t line, uint32_t column, std::string_view message);
};

struct AssembledClass {
  std::string name;  // "a/b/C", in modified UTF-8
  std::vector<uint8_t> file;
};

// Assembles UTF-8 text in Jasmin's syntax: one class or more, in the order of the source. `sourceName` is
// the SourceFile of those without a .source directive. Throws AssemblyError.
std::vector<AssembledClass> assembleJasmin(std::string_view source, std::string_view sourceName);

}  // namespace demi
