// Packs the tables at compile time, and answers what rows are called.
#include "runtime/jdk/table.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/jdk/rows.h"

namespace demi::jdk {
namespace {

struct TableLine {
  RowId id;
  std::optional<RowKind> kind;  // nothing for ALSO
  std::string_view name;
  std::string_view descriptor;
  Versions versions;
};

// Used only while compiling.
constexpr auto kLines = std::to_array<TableLine>({
#define DEMI_JDK_ROW(space, kind, id, name, descriptor, versions) \
  {RowId::id, RowKind::kind, name, descriptor, versions},
#define DEMI_JDK_ALSO(id, name, descriptor, versions) {RowId::id, std::nullopt, name, descriptor, versions},
#include "runtime/jdk/tables/all.def"
});

constexpr size_t kTextSize = [] {
  size_t size = 0;
  for (const TableLine& line : kLines) size += line.name.size() + line.descriptor.size();
  return size;
}();
static_assert(kTextSize <= UINT16_MAX);

// Each boot class that is defined is looked up by its name, in a hash table that is mostly empty.
constexpr size_t kBucketCount = std::bit_ceil(kLines.size() * 2);
constexpr uint16_t kEmptyBucket = UINT16_MAX;

// Names differ most at their ends.
constexpr size_t firstBucketOf(std::string_view name) {
  size_t hash = name.size();
  for (const char letter : name.substr(name.size() - std::min<size_t>(name.size(), 12)))
    hash = (hash * 31) + static_cast<uint8_t>(letter);
  return hash % kBucketCount;
}
constexpr size_t bucketAfter(size_t bucket) { return (bucket + 1) % kBucketCount; }

// It is not constexpr, so reaching it stops the build with its argument in the message.
void faultInTables(const char* /*what*/) {}

struct PackedTables {
  std::array<TableEntry, kLines.size()> entries{};
  std::array<uint16_t, kRowCount> positions{};   // by id: that of its first entry
  std::array<uint16_t, kBucketCount> buckets{};  // the positions of classes
  std::array<char, kTextSize> text{};

  consteval PackedTables() {
    buckets.fill(kEmptyBucket);
    uint16_t textEnd = 0;
    const auto addText = [&](std::string_view part) {
      const TableEntry::Text added{.offset = textEnd, .size = static_cast<uint16_t>(part.size())};
      for (const char letter : part) text[textEnd++] = letter;
      return added;
    };
    uint16_t holder = 0;
    for (uint16_t position = 0; const TableLine& line : kLines) {
      if (line.descriptor.contains('.')) faultInTables("a class is named with slashes, not dots");
      TableEntry& entry = entries[position];
      entry.id = line.id;
      entry.versions = line.versions;
      entry.name = addText(line.name);
      entry.descriptor = addText(line.descriptor);
      if (line.kind) {
        entry.kind = *line.kind;
        positions[std::to_underlying(line.id)] = position;
      } else {
        addVersion(position);
      }
      if (entry.isClass()) addClass(holder = position);
      entry.holder = holder;
      ++position;
    }
  }

  consteval void addClass(uint16_t position) {
    const std::string_view descriptor = kLines[position].descriptor;
    size_t bucket = firstBucketOf(classNameOf(descriptor));
    for (; buckets[bucket] != kEmptyBucket; bucket = bucketAfter(bucket)) {
      if (kLines[buckets[bucket]].descriptor == descriptor) faultInTables("a class has two rows");
    }
    buckets[bucket] = position;
  }

  consteval void addVersion(uint16_t position) {
    TableEntry& entry = entries[position];
    for (uint16_t at = positions[std::to_underlying(entry.id)]; at != position;
         at = entries[at].nextVersion) {
      TableEntry& earlier = entries[at];
      if (earlier.id != entry.id || earlier.isClass()) faultInTables("ALSO needs an earlier member");
      if (earlier.versions.overlaps(entry.versions)) faultInTables("ALSO repeats a version");
      entry.kind = earlier.kind;
      if (signatureOf(entry.kind, kLines[at].descriptor) !=
          signatureOf(entry.kind, kLines[position].descriptor))
        faultInTables("ALSO has other types, and so needs a name of its own");
      if (earlier.nextVersion == 0) earlier.nextVersion = position;
    }
  }
};

constexpr PackedTables kTables;

size_t positionOf(AnyRow row) { return kTables.positions[std::to_underlying(row.id)]; }

ClassRow holderOf(const TableEntry& member) { return ClassRow(kTables.entries[member.holder].id); }

// The first of the row's entries that passes `test`, or nullptr.
const TableEntry* findEntry(MemberRow row, const auto& test) {
  for (const TableEntry* entry = &kTables.entries[positionOf(row)];;
       entry = &kTables.entries[entry->nextVersion]) {
    if (test(*entry)) return entry;
    if (entry->nextVersion == 0) return nullptr;
  }
}

bool matchesMember(MemberRow row, const auto& member) {
  const auto describesIt = [&](const TableEntry& entry) {
    return entry.name.view() == member.name() && holderOf(entry).matches(*member.holder) &&
           entry.descriptor.view() == member.descriptor();
  };
  return findEntry(row, describesIt) != nullptr;
}

}  // namespace

std::string_view TableEntry::Text::view() const { return {kTables.text.data() + offset, size}; }

std::span<const TableEntry> allEntries() { return kTables.entries; }

std::span<const TableEntry> membersOf(ClassRow type) {
  const std::span rest = allEntries().subspan(positionOf(type) + 1);
  return {rest.begin(), std::ranges::find_if(rest, &TableEntry::isClass)};
}

std::optional<ClassRow> classRowNamed(std::string_view name) {
  for (size_t bucket = firstBucketOf(name); kTables.buckets[bucket] != kEmptyBucket;
       bucket = bucketAfter(bucket)) {
    const ClassRow row(kTables.entries[kTables.buckets[bucket]].id);
    if (row.name() == name) return row;
  }
  return std::nullopt;
}

std::string_view ClassRow::descriptor() const { return kTables.entries[positionOf(*this)].descriptor.view(); }

bool ClassRow::matches(const Class& type) const { return type.name == name() && type.loader->isBoot(); }

MemberSpelling MemberRow::nameIn(Version version) const {
  const TableEntry* found =
      findEntry(*this, [&](const TableEntry& entry) { return entry.versions.has(version); });
  const TableEntry& entry = found != nullptr ? *found : kTables.entries[positionOf(*this)];
  return {.holder = holderOf(entry), .name = entry.name.view(), .descriptor = entry.descriptor.view()};
}

bool FieldRow::matches(const Field& field) const { return matchesMember(*this, field); }

bool MethodRow::matches(const Method& method) const { return matchesMember(*this, method); }

bool MethodRow::matches(std::string_view className, std::string_view name,
                        std::string_view descriptor) const {
  const auto describesIt = [&](const TableEntry& entry) {
    return entry.name.view() == name && holderOf(entry).name() == className &&
           entry.descriptor.view() == descriptor;
  };
  return findEntry(*this, describesIt) != nullptr;
}

}  // namespace demi::jdk
