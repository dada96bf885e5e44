// What the API offers beyond calls and limits: configs, the assembler, and the C++ layer's types.
#include <csignal>

#include "tests/api/support.h"

namespace demi::test {

TEST_CASE("a config can be copied, asked and checked without a VM") {
  const Config base = Config().limit(DEMI_LIMIT_HEAP_BYTES, 32 << 20);
  Config larger = base;
  CHECK(larger.option("-Xmx64m").flag("MaxHeapSize") == "67108864");
  CHECK(base.flag("MaxHeapSize") == "33554432");
  CHECK(base.flag("PrintCompilation") == "false");
  CHECK(errorOf([&] { base.flag("Unheard"); }).kind() == DEMI_ERROR_MISUSE);
  CHECK(errorOf([&] { larger.option("-Xunheard").flag("MaxHeapSize"); }).kind() == DEMI_ERROR_CONFIG);
  CHECK(
      mentions(errorOf([] { const Vm vm(Config().limit(DEMI_LIMIT_METADATA_BYTES, 0)); }).what(), "0 bytes"));
  Transcript transcript;
  CHECK(mentions(errorOf([&] {
                   const Vm vm(Config().option("--add-modules=absent").onOutput(transcript.sink()));
                 }).what(),
                 "module system could not start"));
  CHECK(mentions(transcript[DEMI_STREAM_OUT], "Module absent not found"));
  CHECK(mentions(help(DEMI_HELP_FLAGS), "ReservedCodeCacheSize"));
  CHECK(mentions(help(DEMI_HELP_LOG), "uptime"));
  CHECK(demi_error_get_kind(nullptr) == DEMI_ERROR_NONE);
}

TEST_CASE("a VM can be moved, outlives its config, and tells of its exit") {
  std::vector<int> statuses;
  std::vector<Vm> vms(1);
  vms[0] = Vm(guestConfig());
  vms.emplace_back(guestConfig().onExit([&](int status) { statuses.push_back(status); }));
  const Class first = vms[0].findClass("Guest");
  const Class second = vms[1].findClass("Guest");
  vms.erase(vms.begin());
  CHECK(errorOf([&] { first.callStatic<int>("next"); }).kind() == DEMI_ERROR_MISUSE);
  CHECK_FALSE(vms[0].deliverSignal(SIGUSR1));
  CHECK(errorOf([&] { vms[0].deliverSignal(1000); }).kind() == DEMI_ERROR_MISUSE);
  CHECK_FALSE(vms[0].isFinished());
  errorOf([&] { second.callStatic("exit", 4); });
  CHECK(vms[0].isFinished());
  CHECK(statuses == std::vector{4});
}

TEST_CASE("a callback may own objects, methods and fields until its VM is destroyed") {
  const auto alive = std::make_shared<int>(0);
  {
    const Vm vm(guestConfig());
    const Class guest = vm.findClass("Guest");
    guest.bind("hostAdd",
               [alive, guest, add = guest.method<int(int, int)>("add"), field = guest.field("counter")](
                   int a, int b) { return add(a, b) + field.get<int>(); });
    guest.field("counter").set(10);
    CHECK(guest.callStatic<int>("sumInHost", 2) == 22);
  }
  CHECK(alive.use_count() == 1);
}

TEST_CASE("assembled classes are defined after their supertypes") {
  const Vm vm;
  const std::string text =
      ".class public Derived\n.super Base\n"
      ".class public Base\n.method public static answer()I\n  bipush 42\n  ireturn\n.end method\n";
  const Class derived = vm.assemble("toys/Two.j", text, vm.newLoader());
  CHECK(derived.call<std::string>("getName") == "Derived");
  CHECK(derived.callStatic<int>("answer") == 42);
  const Error mistake = errorOf([&] { vm.assemble("toys/Bad.j", ".class Bad\n.nonsense\n"); });
  CHECK(mistake.kind() == DEMI_ERROR_ASSEMBLY);
  CHECK(std::string_view(mistake.what()).starts_with("toys/Bad.j:2:1: error: "));
  CHECK(errorOf([&] { vm.assemble("Empty.j", ""); }).kind() == DEMI_ERROR_ASSEMBLY);
}

TEST_CASE("the class library's own signatures take plain C++ values") {
  using Texts = std::vector<std::string>;
  const Vm vm;
  const Object map = vm.findClass("java.util.TreeMap").create();
  CHECK_FALSE(map.call<Object>("put", "key", "value"));
  map.call("put", "nothing", nullptr);
  CHECK(map.call<std::string>("get", "key") == "value");
  CHECK(map.call<std::optional<std::string>>("get", "nothing") == std::nullopt);
  CHECK(map.call<Object>("keySet").call<Texts>("toArray") == Texts{"key", "nothing"});
  CHECK(map.call<Object>("get", "key") == map.call<Object>("get", "key"));
  CHECK(map != map.call<Object>("clone"));
  CHECK(mentions(errorOf([&] { map.call<std::string>("keySet"); }).what(), "KeySet, not java.lang.String"));
  CHECK(
      mentions(errorOf([&] { map.call<Object>("get", "absent").call<int>("hashCode"); }).what(), "is null"));

  const Object builder = vm.findClass("java.lang.StringBuilder").create("a");
  builder.call<Object>("append", "b")
      .call<Object>("append", 1LL << 40)
      .call<Object>("append", static_cast<const char*>(nullptr));
  CHECK(builder.call<std::string>("toString") == "ab1099511627776null");
  CHECK(vm.newObject("\xc3\xa9").call<std::vector<uint8_t>>("getBytes", "UTF-8") ==
        std::vector<uint8_t>{0xc3, 0xa9});
  const Class arrays = vm.findClass("java.util.Arrays");
  CHECK(arrays.callStatic<std::string>("deepToString", std::vector<Texts>{{"a", "b"}, {}}) == "[[a, b], []]");
  CHECK(arrays.callStatic<std::string>("deepToString", std::vector{map, Object()}) ==
        "[{key=value, nothing=null}, null]");
  CHECK(vm.newObject(std::vector<std::vector<int>>{{1}, {2, 3}}).as<std::vector<std::vector<int>>>()[1][1] ==
        3);
}

TEST_CASE("a callback throws an exception that exists, or another VM's in words") {
  const Vm vm(guestConfig());
  const Vm other(guestConfig());
  const Class guest = vm.findClass("Guest");
  const Object exception = vm.findClass("java.lang.ArithmeticException").create("made");
  guest.bind("hostAction", [&] { throw Error(exception); });
  CHECK(vm.exceptionOf(errorOf([&] { guest.callStatic("hostAction"); })) == exception);
  guest.bind("hostAction", [&] { other.findClass("java.lang.Integer").callStatic<int>("parseInt", "x"); });
  CHECK(mentions(guest.callStatic<std::string>("attempt"),
                 "IllegalStateException: java.lang.NumberFormatException"));
}

TEST_CASE("a log's callback may use another VM, even in the middle of a collection") {
  const Vm other;
  std::vector<Object> lines;
  const Vm vm(Config().option("-Xlog:gc").onOutput([&](demi_stream /*stream*/, std::string_view text) {
    lines.push_back(other.newObject(std::string(text)));
  }));
  vm.collect();
  REQUIRE_FALSE(lines.empty());
  CHECK(mentions(lines.back().as<std::string>(), "Pause Full"));
}

TEST_CASE("a host may hold many references, and each is its own") {
  const Vm vm;
  std::vector<Object> texts;
  texts.reserve(1000);
  for (int i = 0; i < 1000; ++i) texts.push_back(vm.newObject(std::to_string(i)));
  for (int i = 0; i < 1000; i += 2) texts[i] = vm.newObject(std::to_string(-i));
  vm.collect();
  for (int i = 0; i < 1000; ++i) REQUIRE(texts[i].as<std::string>() == std::to_string(i % 2 == 0 ? -i : i));
}

}  // namespace demi::test
