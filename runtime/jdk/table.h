#pragma once

#include <span>

#include "runtime/jdk/row_types.h"

// The tables as data, for code that goes through their rows.
namespace demi::jdk {

struct Versions {
  uint8_t bits;

  constexpr Versions operator|(Versions other) const { return {static_cast<uint8_t>(bits | other.bits)}; }
  constexpr bool overlaps(Versions other) const { return (bits & other.bits) != 0; }
  constexpr bool has(Version version) const;
  constexpr bool hasLaterThan(Version version) const;
};

inline constexpr Versions k17{1};
inline constexpr Versions k21{2};
inline constexpr Versions k25{4};
inline constexpr Versions kUpTo21 = k17 | k21;
inline constexpr Versions kSince21 = k21 | k25;
inline constexpr Versions kAll = k17 | k21 | k25;
// Only some updates of those versions have it.
inline constexpr Versions kOptional{8};

constexpr bool Versions::has(Version version) const {
  if (version == Version::Jdk17) return overlaps(k17);
  return overlaps(version == Version::Jdk21 ? k21 : k25);
}

constexpr bool Versions::hasLaterThan(Version version) const {
  return version != Version::Jdk25 && overlaps(version == Version::Jdk17 ? kSince21 : k25);
}

// One line of a table. It has no pointers, which would each cost a relocation when the library is loaded.
struct TableEntry {
  // A part of one array that holds all the names.
  struct Text {
    uint16_t offset;
    uint16_t size;

    std::string_view view() const;
  };

  RowId id;
  RowKind kind;
  Versions versions;
  Text name;
  Text descriptor;
  uint16_t holder;       // the position of the class's entry, which for a class is its own
  uint16_t nextVersion;  // the position of the next entry with this id, or 0

  constexpr bool isClass() const { return kind <= RowKind::Error; }
  constexpr bool isField() const { return kind == RowKind::Field || kind == RowKind::StaticField; }
  constexpr bool isStatic() const { return kind == RowKind::StaticField || kind == RowKind::StaticMethod; }
  constexpr bool isRequiredIn(Version version) const {
    return versions.has(version) && !versions.overlaps(kOptional);
  }
};

// In the order of the tables, so each class is followed by its members.
std::span<const TableEntry> allEntries();
std::span<const TableEntry> membersOf(ClassRow type);

}  // namespace demi::jdk
