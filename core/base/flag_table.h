#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "core/base/flags.h"

// The rows of flag_list.h as data, for reading and printing flags by name.
namespace demi {

// Why an option was refused, in the words that `java` uses.
class BadOption : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class FlagType : uint8_t { Bool, Int, Size, Double, Text, Lines };
enum class FlagKind : uint8_t { Product, Diagnostic };

struct FlagInfo {
  std::string_view name;
  FlagType type;
  FlagKind kind;
  int64_t minimum;
  int64_t maximum;
  std::string_view help;
  std::variant<bool Flags::*, int64_t Flags::*, size_t Flags::*, double Flags::*, std::string Flags::*>
      member;

  // As HotSpot calls it: "bool", "intx", "size_t" and so on.
  std::string_view typeName() const;
  std::string valueIn(const Flags& flags) const;
};

std::span<const FlagInfo> allFlags();
// nullptr if there is none.
const FlagInfo* findFlag(std::string_view name);

// A setting is what follows "-XX:": "+Name", "-Name" or "Name=value".
std::string_view flagNameIn(std::string_view setting);
// Returns the flag that it set. Throws BadOption.
const FlagInfo& applyFlagSetting(Flags& flags, std::string_view setting);

// Decimal or, after 0x, hexadecimal, with an optional k, m, g or t in either case. At most INT64_MAX.
std::optional<int64_t> parseSize(std::string_view text);

}  // namespace demi
