#include "core/base/flag_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace demi {
namespace {

#define DEMI_FLAG_INFO(type, name, initial, minimum, maximum, kind, help) \
  FlagInfo{#name, FlagType::type, FlagKind::kind, minimum, maximum, help, &Flags::name},
constexpr std::array kFlagTable{DEMI_FLAGS(DEMI_FLAG_INFO)};
#undef DEMI_FLAG_INFO

size_t editDistanceIgnoringCase(std::string_view from, std::string_view to) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (lower(letter) == lower(to[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

// A guess may differ in a quarter of its letters.
const FlagInfo* similarFlag(std::string_view name) {
  const FlagInfo* best = nullptr;
  size_t bestDistance = (name.size() / 4) + 1;
  for (const FlagInfo& flag : kFlagTable) {
    if (name.size() > 2 * flag.name.size()) continue;
    const size_t distance = editDistanceIgnoringCase(name, flag.name);
    if (distance < bestDistance) {
      best = &flag;
      bestDistance = distance;
    }
  }
  return best;
}

[[noreturn]] void refuseUnknownFlag(std::string_view typed) {
  std::string message = fmt::format("Unrecognized VM option '{}'", typed);
  if (const FlagInfo* guess = similarFlag(flagNameIn(typed))) {
    message += guess->type == FlagType::Bool ? fmt::format("\nDid you mean '(+/-){}'?", guess->name)
                                             : fmt::format("\nDid you mean '{}=<value>'?", guess->name);
  }
  throw BadOption(message);
}

[[noreturn]] void refuseFlagValue(std::string_view typed) {
  throw BadOption(fmt::format("Improperly specified VM option '{}'", typed));
}

std::optional<int64_t> parseSignedSize(std::string_view text) {
  if (!text.starts_with('-')) return parseSize(text);
  const auto magnitude = parseSize(text.substr(1));
  return magnitude ? std::optional(-*magnitude) : std::nullopt;
}

std::optional<double> parseDouble(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && std::isfinite(value) ? std::optional(value)
                                                                           : std::nullopt;
}

template <class Number>
Number checkedFlagValue(const FlagInfo& flag, std::string_view typed, std::optional<Number> value) {
  if (!value) refuseFlagValue(typed);
  if (*value < static_cast<Number>(flag.minimum) || *value > static_cast<Number>(flag.maximum)) {
    throw BadOption(fmt::format(
        "{} {}={} is outside the allowed range [ {} ... {} ]\nImproperly specified VM option '{}'",
        flag.typeName(), flag.name, *value, flag.minimum, flag.maximum, typed));
  }
  return *value;
}

template <class T>
T& flagStorage(Flags& flags, const FlagInfo& flag) {
  return flags.*std::get<T Flags::*>(flag.member);
}

void assignFlag(Flags& flags, const FlagInfo& flag, std::string_view setting) {
  const std::string_view value = setting.substr(flag.name.size() + 1);
  switch (flag.type) {
    case FlagType::Bool: flagStorage<bool>(flags, flag) = setting.starts_with('+'); break;
    case FlagType::Int:
      flagStorage<int64_t>(flags, flag) = checkedFlagValue(flag, setting, parseSignedSize(value));
      break;
    case FlagType::Size:
      flagStorage<size_t>(flags, flag) = checkedFlagValue(flag, setting, parseSize(value));
      break;
    case FlagType::Double:
      flagStorage<double>(flags, flag) = checkedFlagValue(flag, setting, parseDouble(value));
      break;
    case FlagType::Text: flagStorage<std::string>(flags, flag) = value; break;
    case FlagType::Lines: {
      std::string& lines = flagStorage<std::string>(flags, flag);
      lines.append(lines.empty() ? "" : "\n").append(value);
    }
  }
}

bool hasFlagSign(std::string_view setting) { return setting.starts_with('+') || setting.starts_with('-'); }

}  // namespace

std::string_view FlagInfo::typeName() const {
  constexpr std::array<std::string_view, 6> kNames{"bool", "intx", "size_t", "double", "ccstr", "ccstrlist"};
  return kNames[std::to_underlying(type)];
}

std::string FlagInfo::valueIn(const Flags& flags) const {
  if (type == FlagType::Double) return fmt::format("{:f}", flags.*std::get<double Flags::*>(member));
  return std::visit([&](auto pointer) { return fmt::format("{}", flags.*pointer); }, member);
}

std::span<const FlagInfo> allFlags() { return kFlagTable; }

const FlagInfo* findFlag(std::string_view name) {
  const auto* flag = std::ranges::find(kFlagTable, name, &FlagInfo::name);
  return flag != kFlagTable.end() ? flag : nullptr;
}

std::string_view flagNameIn(std::string_view setting) {
  if (hasFlagSign(setting)) setting.remove_prefix(1);
  return setting.substr(0, setting.find('='));
}

const FlagInfo& applyFlagSetting(Flags& flags, std::string_view setting) {
  const std::string_view typed = setting.substr(hasFlagSign(setting) ? 1 : 0);
  const FlagInfo* flag = findFlag(flagNameIn(setting));
  if (flag == nullptr) refuseUnknownFlag(typed);
  if (flag->kind == FlagKind::Diagnostic && !flags.UnlockDiagnosticVMOptions &&
      flag->name != "UnlockDiagnosticVMOptions") {
    throw BadOption(fmt::format(
        "Error: VM option '{0}' is diagnostic and must be enabled via -XX:+UnlockDiagnosticVMOptions.\n"
        "Error: The unlock option must precede '{0}'.",
        flag->name));
  }
  const bool isBool = flag->type == FlagType::Bool;
  if (hasFlagSign(setting) != isBool) {
    throw BadOption(fmt::format("{} VM option '{}'",
                                isBool ? "Missing +/- setting for" : "Unexpected +/- setting in", typed));
  }
  if (isBool != (typed == flag->name)) refuseFlagValue(typed);
  assignFlag(flags, *flag, setting);
  return *flag;
}

std::optional<int64_t> parseSize(std::string_view text) {
  const bool isHex = text.starts_with("0x") || text.starts_with("0X");
  if (isHex) text.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, isHex ? 16 : 10);
  if (error != std::errc() || text.end() - end > 1) return std::nullopt;
  size_t shift = 0;
  if (end != text.end()) {
    const size_t unit = std::string_view("kKmMgGtT").find(*end);
    if (unit == std::string_view::npos) return std::nullopt;
    shift = 10 * ((unit / 2) + 1);
  }
  if (number > uint64_t{INT64_MAX} >> shift) return std::nullopt;
  return static_cast<int64_t>(number << shift);
}

}  // namespace demi
