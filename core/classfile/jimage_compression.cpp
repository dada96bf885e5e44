#include "core/classfile/jimage_compression.h"

#include <zlib.h>

#include "core/classfile/byte_writer.h"
#include "core/classfile/format.h"

namespace demi {
namespace {

struct [[gnu::packed]] LayerHeader {
  uint32_t magic;
  uint64_t storedSize;
  uint64_t size;
  uint32_t methodName;
  uint32_t configuration;
  uint8_t isLast;
};

constexpr uint32_t kLayerMagic = 0xCAFEFAFA;
constexpr size_t kMaxLayers = 4;
constexpr size_t kMaxExpandedSize = 256 * kMB;
constexpr size_t kBestDeflateRatio = 1032;

// What compact-cp puts in place of a Utf8 constant.
constexpr uint8_t kSharedText = 23;
constexpr uint8_t kSharedDescriptor = 25;

[[noreturn]] void throwDamagedResource() {
  throw BadImage("a compressed resource in the module image is damaged");
}

std::vector<uint8_t> inflateLayer(Bytes stored, size_t size) {
  if (size > stored.size() * kBestDeflateRatio) throwDamagedResource();
  std::vector<uint8_t> out(size);
  uLongf written = size;
  if (uncompress(out.data(), &written, stored.data(), stored.size()) != Z_OK || written != size) {
    throwDamagedResource();
  }
  return out;
}

// A first byte with its top bit set has the length in the next two bits. Otherwise there are four bytes.
uint32_t readSharedIndex(ByteReader& in) {
  const uint8_t first = in.u1();
  const bool isShort = (first & 0x80) != 0;
  uint32_t value = isShort ? first & 0x1f : first;
  for (int left = isShort ? (first >> 5) & 3 : 4; left > 1; --left) value = (value << 8) | in.u1();
  return value;
}

// A descriptor is stored without its class names, and then come a package and a simple name for each.
std::string readSharedDescriptor(const JImage& image, ByteReader& in) {
  const std::string_view skeleton = image.stringAt(readSharedIndex(in));
  ByteReader names(in.take(readSharedIndex(in)), throwDamagedResource);
  std::string text;
  for (const char c : skeleton) {
    if (text.size() > UINT16_MAX) throwDamagedResource();
    text += c;
    if (c != 'L') continue;
    const std::string_view package = image.stringAt(readSharedIndex(names));
    text.append(package).append(package.empty() ? "" : "/").append(image.stringAt(readSharedIndex(names)));
  }
  return text;
}

void writeUtf8Constant(ByteWriter& out, std::string_view text) {
  if (text.size() > UINT16_MAX) throwDamagedResource();
  out.u1(static_cast<uint8_t>(ConstantTag::Utf8)).u2(text.size()).append(asBytes(text));
}

std::vector<uint8_t> unshareStrings(const JImage& image, Bytes stored, size_t size) {
  ByteReader in(stored, throwDamagedResource);
  ByteWriter out;
  out.append(in.take(8));
  const uint32_t count = in.u2();
  out.u2(count);
  for (uint32_t index = 1; index < count; ++index) {
    if (out.size() > size) throwDamagedResource();
    const uint8_t byte = in.u1();
    const ConstantTag tag{byte};
    if (byte == kSharedText) {
      writeUtf8Constant(out, image.stringAt(readSharedIndex(in)));
    } else if (byte == kSharedDescriptor) {
      writeUtf8Constant(out, readSharedDescriptor(image, in));
    } else if (tag == ConstantTag::Utf8) {
      writeUtf8Constant(out, asText(in.take(in.u2())));
    } else {
      out.u1(byte).append(in.take(constantSizeOf(tag)));
      if (takesTwoEntries(tag)) ++index;
    }
  }
  return out.append(in.take(in.left())).take();
}

bool isLayer(Bytes bytes) {
  return bytes.size() >= sizeof(LayerHeader) && loadUnaligned<uint32_t>(bytes.data()) == kLayerMagic;
}

}  // namespace

void throwTruncatedImage() { throw BadImage("the module image is truncated or damaged"); }

std::vector<uint8_t> expandResource(const JImage& image, Bytes stored) {
  std::vector<uint8_t> bytes;
  for (size_t layers = 0; layers < kMaxLayers && isLayer(stored); ++layers) {
    const auto header = loadUnaligned<LayerHeader>(stored.data());
    if (header.size > kMaxExpandedSize) throwDamagedResource();
    const std::string_view method = image.stringAt(header.methodName);
    const Bytes payload = stored.subspan(sizeof(LayerHeader));
    if (method == "zip") {
      bytes = inflateLayer(payload, header.size);
    } else if (method == "compact-cp") {
      bytes = unshareStrings(image, payload, header.size);
    } else {
      throw BadImage(fmt::format("the module image uses an unknown compression, '{}'", method));
    }
    if (!isLayer(bytes)) return bytes;
    stored = bytes;
  }
  throwDamagedResource();
}

}  // namespace demi
