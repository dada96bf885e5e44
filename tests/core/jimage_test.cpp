#include "core/classfile/jimage.h"

#include <doctest/doctest.h>

#include "core/base/arena.h"
#include "tests/core/toy_image.h"

namespace demi {
namespace {

// How many of the toy's classes are found whole, or -1 if the image is refused.
int intactClassesIn(std::string_view file) {
  try {
    Arena arena;
    const JImage image(asBytes(file));
    int intact = 0;
    for (const std::string_view name : kToyImageClasses) {
      const std::optional found = image.findClass(name);
      if (found && asText(image.contents(*found, arena)) == toyImageContents()) ++intact;
    }
    return intact;
  } catch (const BadImage&) {
    return -1;
  }
}

}  // namespace

TEST_CASE("an image gives each class and its module, however it is stored") {
  const std::string file = makeToyImage();
  CHECK(intactClassesIn(file) == 4);

  const JImage image(asBytes(file));
  CHECK(image.findClass("a/b/Zipped")->module == "toy");
  CHECK(image.moduleOf("a/b") == "toy");
  CHECK(image.moduleOf("a").empty());
  Arena arena;
  const std::optional plain = image.find("java.base", "java/lang/Plain.class");
  CHECK(image.contents(*plain, arena).data() == plain->stored.data());
  // The table is small, so many of these land on another name's slot.
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    CHECK_FALSE(image.findClass(std::string("java/lang/Plain") + letter));
    CHECK_FALSE(image.findClass(std::string("a/b/") + letter));
    CHECK_FALSE(image.find(std::string(1, letter), "java/lang/Plain.class"));
  }
}

TEST_CASE("a damaged image is refused, or at worst has other contents") {
  const std::string file = makeToyImage();
  for (size_t size = 0; size < file.size(); ++size) CHECK(intactClassesIn(file.substr(0, size)) == -1);
  for (size_t at = 0; at < file.size(); ++at) {
    for (const int flip : {0x01, 0x80, 0xff}) {
      std::string damaged = file;
      damaged[at] = static_cast<char>(damaged[at] ^ flip);
      const int intact = intactClassesIn(damaged);
      if (at < 8) CHECK(intact == -1);
    }
  }
}

TEST_CASE("a compressed resource is trusted for neither its size nor its depth") {
  const auto refusalWith = [](auto store) {
    ToyImage toy;
    toy.add("java.base", "p", "C", "class", store(toy), 1);
    const std::string file = toy.finish();
    const JImage image(asBytes(file));
    Arena arena;
    CHECK_THROWS_AS(image.contents(*image.findClass("p/C"), arena), BadImage);
  };
  refusalWith([](ToyImage& toy) { return toy.layer("zip", "x", uint64_t{1} << 40); });
  refusalWith([](ToyImage& toy) { return toy.layer("lzma", "x", 1); });
  refusalWith([](ToyImage& toy) { return toy.zipped("two bytes or more"); });
  refusalWith([](ToyImage& toy) { return toy.zipped(toy.zipped(toy.zipped(toy.zipped(toy.zipped("x"))))); });
}

}  // namespace demi
