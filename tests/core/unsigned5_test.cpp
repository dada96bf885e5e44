#include "core/base/unsigned5.h"

#include <doctest/doctest.h>

#include <random>

namespace demi {
namespace {

using Values = std::vector<uint32_t>;
using Encoding = std::vector<uint8_t>;

Encoding encodeStream(const Values& values, ZeroRuns runs = ZeroRuns::On) {
  Unsigned5Writer out(runs);
  for (const uint32_t value : values) out.write(value);
  const Bytes bytes = out.bytes();
  return {bytes.begin(), bytes.end()};
}

Values decodeStream(Bytes bytes, uint32_t position = 0) {
  Values values;
  for (Unsigned5Reader in(bytes, position); !in.atEnd();) values.push_back(in.read());
  return values;
}

// Runs of zeros, some of them long, between values of every length.
Values randomStreamValues(std::mt19937& random, size_t count) {
  Values values;
  while (values.size() < count) {
    if (random() % 3 == 0) values.insert(values.end(), random() % (random() % 8 == 0 ? 600 : 6), 0);
    const auto bits = static_cast<uint32_t>(random());
    values.push_back(bits >> (random() % 32));
  }
  return values;
}

TEST_CASE("UNSIGNED5 changes length at the documented values") {
  const std::vector<std::pair<uint32_t, Encoding>> vectors{{0, {0x01}},
                                                           {190, {0xBF}},
                                                           {191, {0xC0, 0x01}},
                                                           {12414, {0xFF, 0xBF}},
                                                           {12415, {0xC0, 0xC0, 0x01}},
                                                           {794750, {0xFF, 0xFF, 0xBF}},
                                                           {794751, {0xC0, 0xC0, 0xC0, 0x01}},
                                                           {50864254, {0xFF, 0xFF, 0xFF, 0xBF}},
                                                           {50864255, {0xC0, 0xC0, 0xC0, 0xC0, 0x01}},
                                                           {4294967295, {0xC0, 0xFE, 0xFD, 0xFD, 0xFD}}};
  for (const auto& vector : vectors) {
    CAPTURE(vector.first);
    CHECK(encodeStream({vector.first}) == vector.second);
    CHECK(decodeStream(vector.second) == Values{vector.first});
  }
}

TEST_CASE("zero runs have the documented bytes") {
  const std::vector<std::pair<size_t, Encoding>> vectors{{1, {0x01}},
                                                         {2, {0x01, 0x01}},
                                                         {3, {0x00, 0x03}},
                                                         {255, {0x00, 0xFF}},
                                                         {256, {0x00, 0xFF, 0x01}},
                                                         {257, {0x00, 0xFF, 0x01, 0x01}},
                                                         {258, {0x00, 0xFF, 0x00, 0x03}},
                                                         {510, {0x00, 0xFF, 0x00, 0xFF}}};
  for (const auto& vector : vectors) {
    CAPTURE(vector.first);
    CHECK(encodeStream(Values(vector.first, 0)) == vector.second);
    CHECK(decodeStream(vector.second) == Values(vector.first, 0));
  }
}

TEST_CASE("no run of up to 1,000 zeros between values loses one") {
  for (size_t length = 0; length <= 1000; ++length) {
    CAPTURE(length);
    Values values(length + 2, 0);
    values.front() = 7;
    values.back() = 12415;
    const Encoding bytes = encodeStream(values);
    CHECK(decodeStream(bytes) == values);
    CHECK(bytes.size() == 1 + (length / 255 * 2) + std::min<size_t>(length % 255, 2) + 3);
  }
}

TEST_CASE("a reader can start at any recorded offset, also amid zeros") {
  std::mt19937 random(5);  // NOLINT(cert-msc51-cpp): a failure must be repeatable
  const Values values = randomStreamValues(random, 3000);
  Unsigned5Writer out;
  std::vector<std::pair<ptrdiff_t, uint32_t>> marks;
  for (size_t i = 0; i < values.size(); ++i) {
    if (random() % 40 == 0) marks.emplace_back(i, out.position());
    out.write(values[i]);
  }
  REQUIRE(marks.size() > 30);
  for (const auto& [index, position] : marks) {
    CHECK(decodeStream(out.bytes(), position) == Values(values.begin() + index, values.end()));
  }
}

TEST_CASE("seeded streams read back, with runs and without") {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Values values = randomStreamValues(random, 500);
    const Encoding plain = encodeStream(values, ZeroRuns::Off);
    CHECK(std::memchr(plain.data(), 0, plain.size()) == nullptr);
    CHECK(decodeStream(plain) == values);

    Unsigned5Writer out;
    for (const uint32_t value : values) out.writeSigned(Unsigned5::unzigzag(value));
    CHECK(decodeStream(out.bytes()) == values);
    CHECK(out.plainSize() == plain.size());
  }
}

TEST_CASE("signed values are zigzagged") {
  Unsigned5Writer out;
  const std::vector<int32_t> values{0, -1, 1, -2, INT32_MAX, INT32_MIN};
  for (const int32_t value : values) out.writeSigned(value);
  CHECK(decodeStream(out.bytes()) == Values{0, 1, 2, 3, UINT32_MAX - 1, UINT32_MAX});
  Unsigned5Reader in(out.bytes());
  for (const int32_t value : values) CHECK(in.readSigned() == value);
}

}  // namespace
}  // namespace demi
