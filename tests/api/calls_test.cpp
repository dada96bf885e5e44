#include <atomic>
#include <fstream>
#include <iterator>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {

std::string pluginBytes() {
  std::ifstream file(DEMI_PLUGIN_CLASSES "/Plugin.class", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE("values of every type cross in both directions") {
  const Vm vm(guestConfig());
  const Class guest = vm.findClass("Guest");
  CHECK(guest.callStatic<std::string>("all", true, int8_t{-2}, u'\uffff', int16_t{-3}, -4, int64_t{1} << 40,
                                      0.5F, -0.25) == "true -2 65535 -3 -4 1099511627776 0.5 -0.25");
  CHECK(guest.callStatic<int8_t>("negate", int8_t{5}) == -5);
  CHECK(guest.callStatic<double>("half", 3.0) == 1.5);

  const std::string text("a\0\xc3\xa9\xf0\x9f\x98\x80", 8);
  CHECK(guest.callStatic<std::string>("echo", text) == text);
  CHECK(guest.callStatic<int>("codePoints", text) == 4);
  CHECK(guest.callStatic<std::vector<int>>("reversed", std::vector{1, 2, 3}) == std::vector{3, 2, 1});

  std::array<uint8_t, 3> memory{1, 2, 3};
  guest.callStatic("increment", vm.newBuffer(memory.data(), memory.size()));
  CHECK(memory == std::array<uint8_t, 3>{2, 3, 4});
  const auto direct = guest.callStatic<Object>("direct", 10);
  void* address = nullptr;
  size_t size = 0;
  REQUIRE(demi_get_buffer(vm.get(), direct.ref(), &address, &size) == nullptr);
  CHECK(size == 10);
  CHECK(*static_cast<uint8_t*>(address) == 42);
}

TEST_CASE("objects have constructors, virtual methods and fields, and survive collections") {
  const Vm vm(guestConfig());
  const Class guest = vm.findClass("Guest");
  const Object ann = guest.create("Ann");
  const Object polite = vm.findClass("Guest$Polite").create();
  guest.callStatic<int>("churn", 100'000);
  vm.collect();

  const auto greet = guest.method<std::string(std::string)>("greet");
  CHECK(greet(ann, "Bo") == "Ann greets Bo");
  CHECK(greet(polite, "Bo") == "Dear Bo");
  CHECK(guest.isInstance(polite));
  ann.set("total", int64_t{-9});
  ann.set("name", "Cy");
  CHECK(ann.get<int64_t>("total") == -9);
  CHECK(ann.call<std::string>("greet", "Di") == "Cy greets Di");
  CHECK(guest.field("FIXED").get<int>() == 7);

  demi_ref array{};
  REQUIRE(demi_new_array(vm.get(), DEMI_REF, guest.ref(), 2, &array) == nullptr);
  const std::array written{ann.ref(), polite.ref()};
  REQUIRE(demi_write_array(vm.get(), array, DEMI_REF, 0, 2, written.data()) == nullptr);
  demi_ref second{};
  REQUIRE(demi_read_array(vm.get(), array, DEMI_REF, 1, 1, &second) == nullptr);
  bool same = false;
  REQUIRE(demi_is_same(vm.get(), second, polite.ref(), &same) == nullptr);
  CHECK(same);
}

TEST_CASE("an exception comes with its stack trace, and the VM goes on") {
  std::optional<Error> kept;
  {
    const Vm vm(guestConfig());
    const Class guest = vm.findClass("Guest");
    kept = errorOf([&] { guest.callStatic("fail", "why"); });
    CHECK(vm.exceptionOf(*kept).call<std::string>("getMessage") == "why");
    CHECK(guest.callStatic<int>("add", 1, 2) == 3);
    CHECK(mentions(errorOf([&] { vm.findClass("Absent"); }).what(), "ClassNotFoundException: Absent"));
    CHECK(mentions(errorOf([&] { guest.callStatic<int>("add", 1); }).what(), "there is: (II)I"));
    CHECK(mentions(errorOf([&] { vm.defineClass("\xca\xfe"); }).what(), "ClassFormatError"));
  }
  CHECK(kept->kind() == DEMI_ERROR_EXCEPTION);
  CHECK(std::string(kept->what()) == "java.lang.IllegalStateException: why");
  CHECK(mentions(kept->stackTrace(), "at Guest.fail(Guest.java:"));
  CHECK(mentions(kept->stackTrace(), "Caused by: java.io.IOException: cause"));
}

TEST_CASE("misuse is an error that names it") {
  const Vm vm(guestConfig());
  const Vm other(guestConfig());
  const Class guest = vm.findClass("Guest");
  const auto refuses = [](demi_error* result, const std::string& words) {
    REQUIRE(result != nullptr);
    const Error error(result);
    CHECK(error.kind() == DEMI_ERROR_MISUSE);
    CHECK_MESSAGE(mentions(error.what(), words), std::string(error.what()));
  };
  demi_method* echo = nullptr;
  REQUIRE(demi_find_method(vm.get(), guest.ref(), "echo", nullptr, &echo) == nullptr);
  const auto callWith = [&](demi_value argument) { return demi_call(vm.get(), echo, &argument, 1, nullptr); };
  const auto valueOf = [](demi_ref object) { return demi_value{.type = DEMI_REF, .as = {.ref = object}}; };

  refuses(callWith({.type = DEMI_INT}), "Argument 1 is int, not java.lang.String");
  refuses(callWith(valueOf(guest.ref())), "Argument 1 is java.lang.Class, not java.lang.String");
  refuses(callWith(valueOf(other.newObject("foreign").ref())), "not one of this VM's");
  const demi_ref stale = vm.newObject("released").ref();
  const Object reuser = vm.newObject("takes its place");
  refuses(callWith(valueOf(stale)), "has been released");
  refuses(callWith(valueOf({12345})), "not one of this VM's");
  refuses(demi_call(vm.get(), echo, nullptr, 0, nullptr), "needs 1 arguments, not 0");
  refuses(demi_call(other.get(), echo, nullptr, 1, nullptr), "not one of this VM's");
  refuses(demi_call(nullptr, echo, nullptr, 1, nullptr), "vm is NULL");
  refuses(demi_find_method(vm.get(), guest.ref(), "which", nullptr, &echo), "(Ljava/util/List;)");
  refuses(demi_find_method(vm.get(), reuser.ref(), "echo", nullptr, &echo), "not java.lang.Class");

  const Object numbers = vm.newObject(std::vector{1, 2});
  std::array<int64_t, 2> out{};
  refuses(demi_read_array(vm.get(), numbers.ref(), DEMI_LONG, 0, 1, out.data()), "int[]");
  refuses(demi_read_array(vm.get(), numbers.ref(), DEMI_INT, 1, 2, out.data()), "outside an array of 2");
  CHECK(mentions(errorOf([&] { guest.field("FIXED").set({}, 1); }).what(), "is final"));
  CHECK(mentions(errorOf([&] { guest.method<std::string(std::string)>("greet")(Object(), "x"); }).what(),
                 "receiver is null"));
  CHECK(mentions(errorOf([&] { guest.bind("add", [](int, int) { return 0; }); }).what(), "is not native"));

  const Error unknown = errorOf([] { const Vm bad(Config().option("-XX:+PrintCompilatio")); });
  CHECK(unknown.kind() == DEMI_ERROR_CONFIG);
  CHECK(mentions(unknown.what(), "Did you mean"));
}

TEST_CASE("callbacks are typed, re-entrant, and throw into Java") {
  const Vm vm(guestConfig());
  const Class guest = vm.findClass("Guest");
  CHECK(mentions(errorOf([&] { guest.callStatic<int>("sumInHost", 1); }).what(), "UnsatisfiedLinkError"));
  guest.bind("hostAdd", [](int a, int b) { return a + b; });
  CHECK(guest.callStatic<int>("sumInHost", 300'000) == 300'000);
  guest.bind("hostAdd", [](int a, int b) { return a - b; });
  CHECK(guest.callStatic<int>("sumInHost", 10) == -10);

  guest.bind("hostText", [&](const std::string& text, int64_t number, double ratio) {
    vm.collect();
    return text + std::to_string(number) + (ratio == 0.5 ? " half" : "");
  });
  CHECK(guest.callStatic<std::string>("hostText", "n", int64_t{-7}, 0.5) == "n-7 half");
  guest.bindWithReceiver("hostName", [](const Object& self) { return self.get<std::string>("name") + "!"; });
  CHECK(guest.create("Ann").call<std::string>("hostName") == "Ann!");

  const auto up = guest.method<int(int)>("up");
  guest.bind("down", [&](int depth) { return up(depth); });
  CHECK(up(50) == 50);
  CHECK(errorOf([&] { up(1'000'000); }).kind() == DEMI_ERROR_STACK_OVERFLOW);

  const auto thrownBy = [&](const std::function<void()>& action) {
    guest.bind("hostAction", action);
    return guest.callStatic<std::string>("attempt");
  };
  CHECK(thrownBy([] { throw Error("java.lang.ArithmeticException", "mine"); }) ==
        "java.lang.ArithmeticException: mine");
  CHECK(thrownBy([] { throw std::logic_error("plain"); }) == "java.lang.RuntimeException: plain");
  CHECK(thrownBy([&] { guest.callStatic("fail", "nested"); }) == "java.lang.IllegalStateException: nested");
  CHECK(mentions(thrownBy([] { throw Error("java.lang.String", "no"); }), "not a Throwable"));
  CHECK(mentions(thrownBy([&] { throw Error(demi_destroy(vm.get())); }), "from inside one of its callbacks"));

  int fromJavaThread = 0;
  guest.bind("hostAction", [&] { fromJavaThread = guest.callStatic<int>("add", 2, 3); });
  guest.callStatic("actInThread");
  CHECK(fromJavaThread == 5);
}

TEST_CASE("any thread may call, while others collect, and ends without detaching") {
  const Vm vm(guestConfig().option("-Xmn2m"));
  const Class guest = vm.findClass("Guest");
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int id = 0; id < 4; ++id) {
      threads.emplace_back([&, name = std::to_string(id)] {
        const Object mine = guest.create(name);
        for (int round = 0; round < 50; ++round) {
          guest.callStatic<int>("churn", 2000);
          if (mine.call<std::string>("greet", "x") == name + " greets x") ++right;
        }
      });
    }
  }
  CHECK(right == 200);
  CHECK(vm.figure(DEMI_FIGURE_COLLECTIONS) > 10);
  CHECK_FALSE(mentions(vm.report(DEMI_REPORT_THREADS), "\"host\""));
}

TEST_CASE("pauses wait for a thread that has called so often that it no longer fences") {
  const Vm vm(guestConfig().option("-Xmn2m"));
  const Class guest = vm.findClass("Guest");
  guest.bind("hostAdd", [](int a, int b) { return a + b; });
  REQUIRE(guest.callStatic<int>("sumInHost", 600'000) == 600'000);

  const auto churn = guest.method<int(int)>("churn");
  const auto echo = guest.method<std::string(std::string)>("echo");
  const std::jthread collector([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) churn(1000);
  });
  const uint64_t before = vm.figure(DEMI_FIGURE_COLLECTIONS);
  int wrong = 0;
  while (vm.figure(DEMI_FIGURE_COLLECTIONS) < before + 100) wrong += echo("text") == "text" ? 0 : 1;
  CHECK(wrong == 0);
}

TEST_CASE("a plugin is unloaded, with its callbacks, once the host lets go") {
  const Vm vm(guestConfig());
  const auto alive = std::make_shared<int>(100);
  for (int round = 0; round < 4; ++round) {
    const Class plugin = round % 2 == 0 ? vm.findClass("Plugin", vm.newLoader(DEMI_PLUGIN_CLASSES))
                                        : vm.defineClass(pluginBytes(), vm.newLoader());
    plugin.bind("base", [alive] { return *alive; });
    const auto run = plugin.method<int(int)>("run");
    vm.collect();
    CHECK(run(10) == 106);
    CHECK(run(10) == 107);
  }
  // Freeing waits for a compilation that is running, which pauses without a gap must not hold up.
  for (int tries = 0; tries < 1000 && alive.use_count() > 1; ++tries) vm.collect();
  CHECK(alive.use_count() == 1);
}

TEST_CASE(
    "the host is told of an uncaught-exception handler that throws, but not of one that is terminated") {
  Transcript transcript;
  {
    const Vm vm(guestConfig().onOutput(transcript.sink()));
    const Class guest = vm.findClass("Guest");
    guest.callStatic("failInHandler", false);
    CHECK(errorOf([&] { guest.callStatic("failInHandler", true); }).kind() == DEMI_ERROR_EXIT);
  }
  CHECK(transcript[DEMI_STREAM_ERR] ==
        "\nException: java.lang.AssertionError thrown from the UncaughtExceptionHandler in thread "
        "\"failing\"\n");
}

TEST_CASE("the host receives output, logs, figures and reports") {
  Transcript transcript;
  const Vm vm(guestConfig()
                  .onOutput(transcript.sink())
                  .option("-Xlog:gc")
                  .option("-Xbatch")
                  .limit(DEMI_LIMIT_HEAP_BYTES, 32 << 20));
  const Class guest = vm.findClass("Guest");
  guest.callStatic("print");
  guest.callStatic<int>("churn", 100'000);
  vm.collect();
  CHECK(transcript[DEMI_STREAM_OUT] == "to out\n");
  CHECK(transcript[DEMI_STREAM_ERR] == "to err\n");
  CHECK(mentions(transcript[DEMI_STREAM_LOG], "Pause Full"));

  vm.terminate();
  CHECK(vm.figure(DEMI_FIGURE_HEAP_MAX_BYTES) == 32 << 20);
  CHECK(vm.figure(DEMI_FIGURE_HEAP_USED_BYTES) <= vm.figure(DEMI_FIGURE_HEAP_COMMITTED_BYTES));
  CHECK(mentions(vm.report(DEMI_REPORT_CODE_CACHE),
                 "nmethods=" + std::to_string(vm.figure(DEMI_FIGURE_NMETHODS)) + ","));
  CHECK(vm.figure(DEMI_FIGURE_NMETHODS) > 0);
  CHECK(vm.figure(DEMI_FIGURE_COLLECTION_NANOS) > 0);
  CHECK(mentions(vm.report(DEMI_REPORT_HEAP),
                 "max=32768Kb collections=" + std::to_string(vm.figure(DEMI_FIGURE_COLLECTIONS))));
  CHECK(mentions(vm.report(DEMI_REPORT_CODE_CACHE_DETAILS), "CompLevel_full_profile"));
}

}  // namespace demi::test
