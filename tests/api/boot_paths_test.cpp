#include <fstream>

#include "tests/api/support.h"

namespace demi::test {
namespace {

TEST_CASE("the boot class path needs no grant, and its natives can be bound") {
  const Vm vm(Config().option("-Xbootclasspath/a:" DEMI_HOLDER_CLASSES));
  const Class holder = vm.findClass("Holder");
  CHECK(!holder.call<Object>("getClassLoader"));
  CHECK(holder.call<Object>("getResourceAsStream", "Holder.class").call<int>("read") == 0xca);
  holder.bind("hostAction", [] { return 7; });
  CHECK(holder.callStatic<int>("callHost") == 7);
}

TEST_CASE("a patch needs no grant, and one that does not fit is an error in the config") {
  const TemporaryFolder patch;
  const Config config = Config().option("--patch-module=java.base=" + patch.path());
  std::ofstream(patch.path() + "/note.txt") << "x";
  const int descriptors = openDescriptors();
  {
    const Vm vm(config);
    const Class object = vm.findClass("java.lang.Object");
    CHECK(object.call<Object>("getResourceAsStream", "/note.txt").call<int>("read") == 'x');
  }

  std::filesystem::create_directories(patch.path() + "/java/lang");
  std::ofstream(patch.path() + "/java/lang/String.class") << "This is no class file.";
  const Error error = errorOf([&] { const Vm vm(config); });
  CHECK(error.kind() == DEMI_ERROR_CONFIG);
  CHECK(mentions(error.what(), "java.lang.String cannot be read"));
  CHECK(openDescriptors() == descriptors);
}

}  // namespace
}  // namespace demi::test
