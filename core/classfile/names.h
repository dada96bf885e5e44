#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The grammar of names and descriptors (JVMS 4.2 and 4.3), for text that nothing has checked yet.
namespace demi {

bool isFieldName(std::string_view text);
bool isMethodName(std::string_view text);
// In internal form, or the descriptor of an array.
bool isClassName(std::string_view text);
bool isFieldDescriptor(std::string_view text);
// The slots that the parameters take, or nothing if this is no method descriptor.
std::optional<uint32_t> parameterSlotsIfValid(std::string_view text);

}  // namespace demi
