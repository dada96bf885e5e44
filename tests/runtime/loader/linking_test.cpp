#include <doctest/doctest.h>

#include "runtime/loader/resolution.h"
#include "tests/runtime/loader/unbooted_vm.h"

namespace demi {
namespace {

std::string withInitializer(const std::string& type) { return type + toyMethod("static <clinit>()V"); }

TEST_CASE(
    "a call selects the nearest override, but none across packages of a method that is private to one") {
  UnbootedVm vm;
  const Handle loader = vm.newLoader(toyClass("p/A") + toyMethod("public open()V") + toyMethod("local()V") +
                                     toyClass("q/B", "p/A") + toyMethod("public open()V") +
                                     toyMethod("local()V") + toyClass("q/C", "q/B"));
  Class& c = vm.load(loader, "q/C");
  const auto selected = [&](std::string_view name) {
    return c.select(linkMethod(vm.thread(), nullptr, vm.load(loader, "p/A"), name, "()V")).holder->name;
  };
  CHECK(selected("open") == "q/B");
  CHECK(selected("local") == "p/A");
}

TEST_CASE("the most specific default method is selected, and two unrelated ones conflict") {
  UnbootedVm vm;
  const std::string method = toyMethod("public f()V");
  const Handle loader = vm.newLoader(
      toyInterface("I") + method + toyInterface("J") + ".implements I" + method + toyInterface("K") + method +
      toyClass("Clear") + ".implements I|.implements J" + toyClass("Torn") + ".implements I|.implements K");
  Method& declared = linkMethod(vm.thread(), nullptr, vm.load(loader, "I"), "f", "()V");
  CHECK(vm.load(loader, "Clear").select(declared).holder->name == "J");
  CHECK(vm.load(loader, "Torn").select(declared).failure == Method::Failure::ConflictingDefaults);
}

TEST_CASE("members are checked for existence and access") {
  UnbootedVm vm;
  const Handle loader = vm.newLoader(toyClass("p/A") + ".field private secret I|.field local I" +
                                     toyClass("p/Near") + toyClass("q/Far"));
  const auto errorOf = [&](std::string_view user, std::string_view field) {
    const std::string error = vm.thrownBy(
        [&] { linkField(vm.thread(), &vm.load(loader, user), vm.load(loader, "p/A"), field, "I"); });
    return error.substr(0, error.find(':'));
  };
  CHECK(errorOf("p/A", "secret") == "nothing");
  CHECK(errorOf("p/Near", "secret") == "java.lang.IllegalAccessError");
  CHECK(errorOf("p/Near", "local") == "nothing");
  CHECK(errorOf("q/Far", "local") == "java.lang.IllegalAccessError");
  CHECK(errorOf("p/A", "absent") == "java.lang.NoSuchFieldError");
}

TEST_CASE("two loaders that link to each other must agree on the classes in a descriptor") {
  UnbootedVm vm;
  const Handle parent =
      vm.newLoader(toyClass("Value") + toyClass("Provider") + toyMethod("public static take(LValue;)V"));
  const Handle child = vm.newLoader(toyClass("Value") + toyClass("User"), parent);
  linkMethod(vm.thread(), &vm.load(child, "User"), vm.load(child, "Provider"), "take", "(LValue;)V");
  vm.load(parent, "Value");
  CHECK(vm.thrownBy([&] {
            vm.load(child, "Value");
          }).starts_with("java.lang.LinkageError: loader constraint violation"));
}

TEST_CASE("bytecode is verified when its class is linked, and not before") {
  UnbootedVm vm;
  const Handle loader = vm.newLoader(toyClass("Bad") + toyMethod("static f()I", "aconst_null|ireturn"));
  Class& type = vm.load(loader, "Bad");
  CHECK(vm.thrownBy([&] { linkClass(vm.thread(), type); }).starts_with("java.lang.VerifyError"));
  CHECK(!type.isLinked());
}

TEST_CASE(
    "initializers run once: the superclass's, then those of interfaces with code, then the class's own") {
  UnbootedVm vm;
  const Handle loader =
      vm.newLoader(withInitializer(toyInterface("Plain")) + withInitializer(toyInterface("Default")) +
                   toyMethod("public f()V") + withInitializer(toyClass("A")) +
                   withInitializer(toyClass("B", "A") +
                                   ".implements Plain|.implements Default|.field static final n I = 42"));
  Class& type = vm.load(loader, "B");
  initializeClass(vm.thread(), type);
  initializeClass(vm.thread(), type);
  CHECK(vm.calls == std::vector<std::string>{"A.<clinit>", "Default.<clinit>", "B.<clinit>"});
  CHECK(mirrorOf(vm.thread(), type).get<int32_t>(type.fields[0].offset) == 42);
}

TEST_CASE("a class whose initializer threw stays unusable") {
  struct ThrowingVm : UnbootedVm {
    Slot runOwnMethod(Method& /*method*/, const Slot* /*arguments*/) override {
      throwNew(thread(), errors::kIllegalState);
    }
  } vm;
  const Handle loader = vm.newLoader(withInitializer(toyClass("A")));
  const auto initialize = [&] { initializeClass(vm.thread(), vm.load(loader, "A")); };
  CHECK(vm.thrownBy(initialize) == "java.lang.ExceptionInInitializerError");
  CHECK(vm.thrownBy(initialize) == "java.lang.NoClassDefFoundError: Could not initialize class A");
  CHECK(vm.calls.size() == 1);
}

}  // namespace
}  // namespace demi
