// An image is a header, a perfect hash of resource names (redirects, then offsets), the locations that those
// offsets point at, a table of strings, and the resources' bytes. Nothing is read before it is asked for, so
// every offset is checked where it is used.
#include "core/classfile/jimage.h"

#include <array>
#include <string>

#include "core/base/arena.h"
#include "core/classfile/byte_reader.h"
#include "core/classfile/descriptor.h"
#include "core/classfile/jimage_compression.h"
#include "core/classfile/specified_names.h"

namespace demi {
namespace {

struct ImageHeader {
  uint32_t magic;
  uint32_t version;
  uint32_t flags;
  uint32_t resourceCount;
  uint32_t tableLength;
  uint32_t locationsSize;
  uint32_t stringsSize;
};

constexpr uint32_t kImageMagic = 0xCAFEDADA;
constexpr uint32_t kImageVersion = 0x10000;
constexpr uint32_t kNameHashMultiplier = 0x01000193;

// A name in pieces, which spares a look-up from joining them.
using NamePieces = std::span<const std::string_view>;

uint32_t hashOfName(NamePieces name, uint32_t seed) {
  for (const std::string_view piece : name) {
    for (const uint8_t byte : asBytes(piece)) seed = (seed * kNameHashMultiplier) ^ byte;
  }
  return seed & INT32_MAX;
}

bool areSameName(NamePieces left, NamePieces right) {
  std::string_view rest;
  for (std::string_view piece : left) {
    while (!piece.empty()) {
      if (rest.empty()) {
        if (right.empty()) return false;
        rest = right.front();
        right = right.subspan(1);
      }
      const size_t common = std::min(piece.size(), rest.size());
      if (!rest.starts_with(piece.substr(0, common))) return false;
      piece.remove_prefix(common);
      rest.remove_prefix(common);
    }
  }
  size_t unmatched = rest.size();
  for (const std::string_view piece : right) unmatched += piece.size();
  return unmatched == 0;
}

Bytes imageFrom(Bytes section, uint64_t offset) {
  if (offset > section.size()) throwTruncatedImage();
  return section.subspan(offset);
}

template <class Word>
Word imageWord(Bytes table, size_t index) {
  return loadUnaligned<Word>(ByteReader(imageFrom(table, index * 4), throwTruncatedImage).take(4).data());
}

}  // namespace

struct JImage::Location {
  enum Attribute : uint8_t { End, Module, Parent, Base, Extension, Offset, StoredSize, Size, Count };
  std::array<uint64_t, Count> values{};
};

JImage::JImage(Bytes file) : file_(file) {
  ByteReader in(file, throwTruncatedImage);
  const auto header = loadUnaligned<ImageHeader>(in.take(sizeof(ImageHeader)).data());
  if (header.magic != kImageMagic) throw BadImage("not a module image");
  if (header.version != kImageVersion) throw BadImage("the module image has an unknown version");
  if (header.tableLength == 0) throw BadImage("the module image is empty");
  redirects_ = in.take(size_t{4} * header.tableLength);
  offsets_ = in.take(size_t{4} * header.tableLength);
  locations_ = in.take(header.locationsSize);
  strings_ = in.take(header.stringsSize);
  data_ = in.take(in.left());
}

std::string_view JImage::stringAt(uint64_t offset) const {
  const std::string_view rest = asText(imageFrom(strings_, offset));
  const size_t end = rest.find('\0');
  if (end == std::string_view::npos) throwTruncatedImage();
  return rest.substr(0, end);
}

JImage::Location JImage::locationAt(uint32_t offset) const {
  ByteReader in(imageFrom(locations_, offset), throwTruncatedImage);
  Location location;
  // Five bits of kind and three of length, before each value.
  for (uint8_t header = in.u1(); header >> 3 != Location::End; header = in.u1()) {
    if (header >> 3 >= Location::Count) throw BadImage("the module image has a damaged index");
    uint64_t value = 0;
    for (const uint8_t byte : in.take((header & 7) + 1)) value = (value << 8) | byte;
    location.values[header >> 3] = value;
  }
  return location;
}

std::optional<JImage::Resource> JImage::lookUp(std::string_view module, std::string_view path,
                                               std::string_view suffix) const {
  const std::array<std::string_view, 5> name{"/", module, "/", path, suffix};
  const auto tableLength = static_cast<uint32_t>(redirects_.size() / 4);
  const auto redirect = imageWord<int32_t>(redirects_, hashOfName(name, kNameHashMultiplier) % tableLength);
  if (redirect == 0) return std::nullopt;
  const uint32_t slot = redirect < 0 ? ~redirect : hashOfName(name, redirect) % tableLength;
  const auto [values] = locationAt(imageWord<uint32_t>(offsets_, slot));

  // The hash is perfect only for the names that are there.
  const std::string_view foundModule = stringAt(values[Location::Module]);
  const std::string_view parent = stringAt(values[Location::Parent]);
  const std::string_view extension = stringAt(values[Location::Extension]);
  const std::array<std::string_view, 5> foundPath{parent, parent.empty() ? "" : "/",
                                                  stringAt(values[Location::Base]),
                                                  extension.empty() ? "" : ".", extension};
  if (foundModule != module || !areSameName(NamePieces(name).last(2), foundPath)) return std::nullopt;

  const bool isCompressed = values[Location::StoredSize] != 0;
  ByteReader in(imageFrom(data_, values[Location::Offset]), throwTruncatedImage);
  return Resource{.module = foundModule,
                  .stored = in.take(values[isCompressed ? Location::StoredSize : Location::Size]),
                  .size = values[Location::Size],
                  .isCompressed = isCompressed};
}

std::optional<JImage::Resource> JImage::find(std::string_view module, std::string_view path) const {
  return lookUp(module, path, {});
}

std::optional<JImage::Resource> JImage::findClass(std::string_view name) const {
  // Nearly every class is here, and guessing so leaves the pages that list packages untouched.
  if (const std::optional found = lookUp(kBaseModule, name, ".class")) return found;
  const std::string_view module = moduleOf(packageOf(name));
  return module.empty() ? std::nullopt : lookUp(module, name, ".class");
}

void JImage::forEachClass(FunctionRef<void(std::string_view name, const Resource&)> visit) const {
  for (size_t slot = 0; slot < offsets_.size() / 4; ++slot) {
    const auto [values] = locationAt(imageWord<uint32_t>(offsets_, slot));
    const std::string_view package = stringAt(values[Location::Parent]);
    if (package.empty() || stringAt(values[Location::Extension]) != "class") continue;
    const std::string name = std::string(package).append("/").append(stringAt(values[Location::Base]));
    if (const std::optional found = lookUp(stringAt(values[Location::Module]), name, ".class"))
      visit(name, *found);
  }
}

std::string_view JImage::moduleOf(std::string_view package) const {
  const std::optional entry = package.empty() ? std::nullopt : find("packages", withDots(package));
  if (!entry) return {};
  // Pairs of words: whether the module has nothing but subpackages there, and its name.
  for (size_t word = 0; word + 1 < entry->stored.size() / 4; word += 2) {
    if (imageWord<uint32_t>(entry->stored, word) == 0) {
      return stringAt(imageWord<uint32_t>(entry->stored, word + 1));
    }
  }
  return {};
}

Bytes JImage::contents(const Resource& resource, Arena& arena) const {
  if (!resource.isCompressed) return resource.stored;
  const std::vector<uint8_t> expanded = expandResource(*this, resource.stored);
  if (expanded.size() != resource.size) throw BadImage("a resource in the module image has the wrong size");
  return arena.copy(expanded);
}

}  // namespace demi
