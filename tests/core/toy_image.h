#pragma once

#include <zlib.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/classfile/byte_reader.h"
#include "core/classfile/byte_writer.h"

namespace demi {

// Writes module images that are small enough to damage at every byte. jlink's smallest has megabytes.
class ToyImage {
 public:
  uint32_t intern(std::string_view text) {
    const auto offset = static_cast<uint32_t>(strings_.size());
    strings_.append(text).push_back('\0');
    return offset;
  }

  // `size` is that of a compressed resource once it is expanded.
  void add(std::string_view module, std::string_view parent, std::string_view base,
           std::string_view extension, std::string_view stored, size_t size = 0) {
    std::string name = "/" + std::string(module) + "/";
    name.append(parent).append(parent.empty() ? "" : "/").append(base);
    name.append(extension.empty() ? "" : ".").append(extension);
    offsets_[name] = static_cast<uint32_t>(locations_.size());
    uint32_t kind = 0;
    for (const size_t value :
         {size_t{intern(module)}, size_t{intern(parent)}, size_t{intern(base)}, size_t{intern(extension)},
          data_.size(), size == 0 ? 0 : stored.size(), size == 0 ? stored.size() : size}) {
      locations_.u1((++kind << 3) | 1).u2(value);
    }
    locations_.u1(0);
    data_ += stored;
  }

  std::string layer(std::string_view method, std::string_view payload, uint64_t size) {
    return native(0xCAFEFAFAU) + native(uint64_t{payload.size()}) + native(size) + native(intern(method)) +
           native(UINT32_MAX) + '\1' + std::string(payload);
  }

  std::string zipped(std::string_view contents) {
    std::vector<uint8_t> out(compressBound(contents.size()));
    uLongf size = out.size();
    compress(out.data(), &size, asBytes(contents).data(), contents.size());
    return layer("zip", asText(Bytes(out).first(size)), contents.size());
  }

  // The table grows until no two names collide, so no redirect needs a second hash.
  std::string finish() const {
    std::map<uint32_t, uint32_t> slots;
    auto length = static_cast<uint32_t>(offsets_.size() - 1);
    while (slots.size() < offsets_.size()) {
      slots.clear();
      ++length;
      for (const auto& [name, offset] : offsets_) slots[hash(name) % length] = offset;
    }
    std::string redirects;
    std::string offsets;
    for (uint32_t slot = 0; slot < length; ++slot) {
      redirects += native(slots.contains(slot) ? ~slot : 0);
      offsets += native(slots.contains(slot) ? slots[slot] : 0);
    }
    std::string header;
    for (const size_t word : {size_t{0xCAFEDADA}, size_t{0x10000}, size_t{0}, offsets_.size(), size_t{length},
                              locations_.size(), strings_.size()}) {
      header += native(static_cast<uint32_t>(word));
    }
    return header + redirects + offsets + std::string(asText(locations_.bytes())) + strings_ + data_;
  }

  template <class T>
  static std::string native(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
  }

 private:
  static uint32_t hash(std::string_view name) {
    uint32_t value = 0x01000193;
    for (const uint8_t byte : asBytes(name)) value = (value * 0x01000193) ^ byte;
    return value & INT32_MAX;
  }

  std::string strings_{'\0'};
  std::map<std::string, uint32_t> offsets_;
  ByteWriter locations_;
  std::string data_;
};

inline constexpr std::array<std::string_view, 4> kToyImageClasses{"java/lang/Plain", "a/b/Zipped",
                                                                  "a/b/Shared", "a/b/Both"};

// The start of a class file with three constants: a text, a long and a descriptor.
inline std::string toyImageContents() {
  ByteWriter out;
  out.u4(0xCAFEBABE).u4(61).u2(5).u1(1).u2(4).append(asBytes("Code")).u1(5).u4(1).u4(2);
  return std::string(asText(out.u1(1).u2(13).append(asBytes("(La/b/C;I)LD;rest")).bytes()));
}

// Holds toyImageContents() under each of kToyImageClasses, stored as its name says.
inline std::string makeToyImage() {
  ToyImage image;
  const std::string contents = toyImageContents();
  ByteWriter shared;
  shared.u4(0xCAFEBABE).u4(61).u2(5).u1(23).u4(image.intern("Code")).u1(5).u4(1).u4(2);
  shared.u1(25).u2(0xc000 | image.intern("(L;I)L;")).u1(0xa0 | 8);
  for (const char* name : {"a/b", "C", "", "D"}) shared.u2(0xc000 | image.intern(name));
  const std::string compact =
      image.layer("compact-cp", asText(shared.append(asBytes("rest")).bytes()), contents.size());

  image.add("java.base", "java/lang", "Plain", "class", contents);
  image.add("toy", "a/b", "Zipped", "class", image.zipped(contents), contents.size());
  image.add("toy", "a/b", "Shared", "class", compact, contents.size());
  image.add("toy", "a/b", "Both", "class", image.zipped(compact), contents.size());
  const std::string onlySubpackages = ToyImage::native(1) + ToyImage::native(image.intern("other"));
  image.add("packages", "", "a", "b",
            onlySubpackages + ToyImage::native(0) + ToyImage::native(image.intern("toy")));
  return image.finish();
}

}  // namespace demi
