#include <doctest/doctest.h>

#include "tests/runtime/loader/unbooted_vm.h"

namespace demi {
namespace {

TEST_CASE("loading a class loads its supertypes, and runs none of their code") {
  UnbootedVm vm;
  const Handle loader =
      vm.newLoader(toyInterface("I") + toyClass("A") + ".implements I" + toyMethod("static <clinit>()V") +
                   toyClass("B", "A") + toyClass("Unused"));
  const Class& b = vm.load(loader, "B");
  Loader& definer = loaderOf(vm.thread(), loader);
  REQUIRE(findLoadedClass(definer, "I") != nullptr);
  CHECK(b.super == findLoadedClass(definer, "A"));
  CHECK(b.isSubtypeOf(*findLoadedClass(definer, "I")));
  CHECK(!b.super->isSubtypeOf(b));
  CHECK(findLoadedClass(definer, "Unused") == nullptr);
  CHECK(!b.isLinked());
  CHECK(vm.calls.empty());
  CHECK(&classOfMirror(mirrorOf(vm.thread(), b)) == &b);
}

TEST_CASE("a name means a class of its own in each loader, unless one delegates") {
  UnbootedVm vm;
  const Handle parent = vm.newLoader(toyClass("A") + toyClass("Shared"));
  const Handle child = vm.newLoader(toyClass("A"), parent);
  CHECK(&vm.load(child, "A") != &vm.load(parent, "A"));
  CHECK(&vm.load(child, "Shared") == &vm.load(parent, "Shared"));
  CHECK(vm.load(child, "[[LShared;").loader == &loaderOf(vm.thread(), parent));
}

TEST_CASE("a class that cannot be loaded gets the error that the specification names, and is not kept") {
  UnbootedVm vm;
  const Handle loader =
      vm.newLoader(toyClass("Orphan", "Missing") + toyClass("Egg", "Hen") + toyClass("Hen", "Egg") +
                   toyClass("Text", "java/lang/String") + toyInterface("I") + toyClass("Confused", "I") +
                   toyClass("java/lang/Mine"));
  const auto errorOf = [&](std::string_view name) {
    const std::string error = vm.thrownBy([&] { vm.load(loader, name); });
    CHECK(findLoadedClass(loaderOf(vm.thread(), loader), name) == nullptr);
    return error;
  };
  CHECK(errorOf("Orphan") == "java.lang.NoClassDefFoundError: Missing");
  CHECK(errorOf("Egg") == "java.lang.ClassCircularityError: Egg");
  CHECK(errorOf("Text").starts_with("java.lang.IncompatibleClassChangeError"));
  CHECK(errorOf("Confused").starts_with("java.lang.IncompatibleClassChangeError"));
  CHECK(errorOf("java/lang/Mine") == "java.lang.SecurityException: Prohibited package name: java.lang");
  CHECK(errorOf("[V") == "java.lang.NoClassDefFoundError: [V");
}

TEST_CASE("fields are aligned, do not overlap, and the collector knows each reference") {
  UnbootedVm vm;
  const Handle loader =
      vm.newLoader(toyClass("A") + ".field b B|.field j J|.field a LA;" + toyClass("B", "A") +
                   ".field s S|.field o [I|.field d D|.field static outside LA;");
  const Class& type = vm.load(loader, "B");
  std::vector<int> owners(type.instanceSize);
  std::vector<uint32_t> references;
  for (const Class* holder : {static_cast<const Class*>(type.super), &type}) {
    for (const Field& field : holder->fields) {
      if (field.access.isStatic()) continue;
      const uint32_t size = 1U << sizeShiftOf(field.type);
      CHECK(field.offset >= sizeof(Object));
      CHECK(field.offset % size == 0);
      for (uint32_t i = 0; i < size; ++i) CHECK(++owners.at(field.offset + i) == 1);
      if (field.type == JavaType::Reference) references.push_back(field.offset);
    }
  }
  std::vector<uint32_t> scanned;
  for (const ReferenceRun& run : type.references) {
    for (uint32_t i = 0; i < run.count; ++i) scanned.push_back(run.offset + (i * sizeof(Ref)));
  }
  CHECK(std::ranges::is_permutation(scanned, references));
  CHECK(type.staticReferences.count == 1);
}

TEST_CASE("a loader's classes are unloaded together, once nothing leads to any of them") {
  UnbootedVm vm;
  Handle instance;
  {
    const Handle loader = vm.newLoader(toyClass("A") + toyClass("B", "A"));
    instance = newInstance(vm.thread(), *vm.load(loader, "B").super);
  }
  vm.heap().collectFully(vm.thread());
  CHECK(vm.unloaded.empty());
  instance = Handle();
  vm.heap().collectFully(vm.thread());
  CHECK(vm.unloaded == std::vector<std::string>{"A", "B"});
  CHECK(vm.classes().unloadableMetadata.used() == 0);
}

}  // namespace
}  // namespace demi
