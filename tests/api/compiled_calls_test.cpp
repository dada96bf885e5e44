// Warm methods cross by other ways than cold ones: through direct wrappers, and by a plan.
#include <atomic>
#include <cfenv>
#include <cmath>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

// Enough for a method to be interpreted, and then compiled at each level.
constexpr int kRounds = 400;

struct CrossingFixture {
  explicit CrossingFixture(Config config = {})
      : vm(config.classPath(DEMI_CROSSING_CLASSES)
               .onOutput(transcript.sink())
               .option("-Xbatch")
               .option("-XX:CompileThresholdScaling=0.05")
               .option("-XX:+PrintCompilation")) {
    crossing.bind("negI", [](int i) { return -i; });
  }

  bool hasCompiled(const std::string& name) {
    return mentions(transcript[DEMI_STREAM_LOG], "Crossing::" + name + " (");
  }
  void stopFencing() const { REQUIRE(crossing.callStatic<int>("sum", 600'000) == 600'000); }

  Transcript transcript;
  Vm vm;
  Class crossing = vm.findClass("Crossing");
};

// Weighs each value by its position.
double digest(const demi_value* values, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto& as = values[i].as;
    const std::array<double, DEMI_REF> byType{
        0,          as.b != 0 ? 1.0 : 0.0,     1.0 * as.b, 1.0 * as.c, 1.0 * as.s,
        1.0 * as.i, static_cast<double>(as.j), as.f,       as.d};
    sum += byType.at(values[i].type) * static_cast<double>(i + 1);
  }
  return sum;
}

}  // namespace

TEST_CASE_FIXTURE(CrossingFixture, "a direct wrapper passes and returns every primitive type") {
  crossing.bind("notZ", [](bool z) { return !z; });
  crossing.bind("negB", [](int8_t b) { return static_cast<int8_t>(-b); });
  crossing.bind("notC", [](char16_t c) { return static_cast<char16_t>(~c); });
  crossing.bind("negS", [](int16_t s) { return static_cast<int16_t>(-s); });
  crossing.bind("negJ", [](int64_t j) { return -j; });
  crossing.bind("negF", [](float f) { return -f; });
  crossing.bind("negD", [](double d) { return -d; });
  const auto negations = crossing.method<std::string()>("negations");
  const std::string expected = "true false -5 65534 -6 -7 -1099511627776 -0.5 -0.25";
  for (int round = 0; round < kRounds; ++round) REQUIRE(negations() == expected);
  for (const char* name : {"notZ", "negB", "notC", "negS", "negI", "negJ", "negF", "negD"})
    CHECK(hasCompiled(name));
  stopFencing();
  CHECK(negations() == expected);

  crossing.bind("negI", [](int i) { return -2 * i; });
  CHECK(crossing.callStatic<int>("sum", 10) == 20);
}

TEST_CASE_FIXTURE(CrossingFixture, "arguments that do not fit in registers cross in both directions") {
  const demi_callback answer = [](demi_vm*, void*, const demi_value* values, size_t count,
                                  demi_value* result) -> demi_error* {
    result->as.d = digest(values, count);
    return nullptr;
  };
  REQUIRE(demi_bind(vm.get(), crossing.ref(), "hostMany", nullptr, answer, nullptr, nullptr) == nullptr);
  demi_method* many = nullptr;
  REQUIRE(demi_find_method(vm.get(), crossing.ref(), "many", nullptr, &many) == nullptr);
  std::vector<demi_value> values;
  for (const char letter : std::string_view("BFJDSFIDCFJDIFJDIFJDIIJIIZ")) {
    // What lies beyond a narrow member must not matter.
    demi_value& value = values.emplace_back(
        demi_value{.type = static_cast<demi_type>(std::string_view("VZBCSIJFD").find(letter)),
                   .as = {.j = 0x12'3456'fedc}});
    if (letter == 'F') value.as.f = 0.5F * static_cast<float>(values.size());
    if (letter == 'D') value.as.d = -0.25 * static_cast<double>(values.size());
    if (letter == 'I') value.as.i = -static_cast<int32_t>(values.size());
    if (letter == 'J') value.as.j += std::ssize(values);
  }
  const auto describe =
      crossing.method<std::string(int, std::string, int64_t, Object, int, int, int, int, std::string)>(
          "describe");
  const Object plain = crossing.create();
  const Object other = vm.findClass("Crossing$Other").create();
  for (int round = 0; round < kRounds; ++round) {
    demi_value result{};
    REQUIRE(demi_call(vm.get(), many, values.data(), values.size(), &result) == nullptr);
    REQUIRE(result.as.d == digest(values.data(), values.size()));
    REQUIRE(describe(plain, -1, "b", -3, {}, 5, 6, 7, -8, "i") == "[-1, b, -3, null, 5, 6, 7, -8, i]");
    REQUIRE(describe(other, -1, "b", -3, {}, 5, 6, 7, -8, "i") == "other i");
  }
  for (const char* name : {"many", "hostMany", "describe"}) CHECK(hasCompiled(name));
  CHECK(mentions(errorOf([&] { describe({}, 1, "", 3, {}, 5, 6, 7, 8, ""); }).what(), "receiver is null"));
  CHECK(mentions(errorOf([&] { describe(crossing, 1, "", 3, {}, 5, 6, 7, 8, ""); }).what(),
                 "Argument 1 is java.lang.Class, not Crossing"));
  values.back().type = DEMI_INT;
  CHECK(mentions(Error(demi_call(vm.get(), many, values.data(), values.size(), nullptr)).what(),
                 "Argument 26 is int, not boolean"));
}

TEST_CASE_FIXTURE(CrossingFixture, "errors cross compiled calls in both directions") {
  const auto divide = crossing.method<int(int, int)>("divide");
  const auto attempt = crossing.method<std::string(int)>("attempt");
  crossing.bind("act", [&](int round) { divide(1, round); });
  for (int round = 1; round < kRounds; ++round)
    REQUIRE(attempt(round) == "returned " + std::to_string(round));
  REQUIRE((hasCompiled("act") && hasCompiled("divide")));
  CHECK(attempt(0) == "java.lang.ArithmeticException: / by zero in divide");
  crossing.bind("act", [](int) { throw Error("java.lang.IllegalArgumentException", "mine"); });
  CHECK(attempt(1) == "java.lang.IllegalArgumentException: mine in act");
  const demi_callback wrongType = [](demi_vm*, void*, const demi_value*, size_t,
                                     demi_value* result) -> demi_error* {
    result->type = DEMI_INT;
    return nullptr;
  };
  REQUIRE(demi_bind(vm.get(), crossing.ref(), "act", nullptr, wrongType, nullptr, nullptr) == nullptr);
  CHECK(mentions(attempt(1), "The result is int, not void"));

  const auto actAndGoOn = crossing.method<int(int)>("actAndGoOn");
  crossing.bind("act", [&](int round) {
    if (round == 0) vm.terminate();
    if (round < 0) actAndGoOn(round);
  });
  for (int round = 1; round < kRounds; ++round) REQUIRE(actAndGoOn(round) == round);
  stopFencing();
  CHECK(errorOf([&] { actAndGoOn(-1); }).kind() == DEMI_ERROR_STACK_OVERFLOW);
  CHECK(divide(6, 3) == 2);
  CHECK(errorOf([&] { actAndGoOn(0); }).kind() == DEMI_ERROR_TERMINATED);
  CHECK(errorOf([&] { divide(6, 3); }).kind() == DEMI_ERROR_TERMINATED);
}

TEST_CASE_FIXTURE(CrossingFixture,
                  "Java's arithmetic ignores the host's floating-point mode, and leaves it") {
  const auto quotient = crossing.method<double(double, double)>("quotient");
  int wrong = 0;
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO);
  for (int round = 0; round < kRounds; ++round)
    wrong += quotient(1, 3) == 0x1.5555555555555p-2 && std::isinf(quotient(1, 0)) ? 0 : 1;
  const int rounding = std::fegetround();
  std::fesetenv(FE_DFL_ENV);
  CHECK(wrong == 0);
  CHECK(rounding == FE_UPWARD);
  CHECK(hasCompiled("quotient"));
}

TEST_CASE_FIXTURE(CrossingFixture, "a deadline ends a loop of direct calls") {
  stopFencing();
  const auto sum = crossing.method<int(int)>("sum").within(std::chrono::milliseconds(10));
  CHECK(errorOf([&] { sum(INT32_MAX); }).kind() == DEMI_ERROR_DEADLINE);
}

TEST_CASE("objects and code move while a direct wrapper's callback runs") {
  CrossingFixture fixture(Config().option("-XX:+UnlockDiagnosticVMOptions").option("-XX:+StressCodeCache"));
  const Class& crossing = fixture.crossing;
  const Class strings = fixture.vm.findClass("java.lang.Integer");
  // Each compilation that this causes compacts the cache.
  crossing.bind("act", [&](int round) {
    if (round % 50 != 49) return;
    fixture.vm.collect();
    for (int i = 0; i < 30; ++i) strings.callStatic<std::string>("toString", i * round, 2 + (round / 50));
  });
  const auto attempt = crossing.method<std::string(int)>("attempt");
  for (int round = 0; round < kRounds; ++round)
    REQUIRE(attempt(round) == "returned " + std::to_string(round));
  CHECK(fixture.hasCompiled("act"));
}

TEST_CASE_FIXTURE(CrossingFixture, "pauses meet a thread that makes direct calls without fences") {
  stopFencing();
  std::atomic<bool> isDone = false;
  const std::jthread collector([&] {
    for (int i = 0; i < 20; ++i) vm.collect();
    isDone = true;
  });
  crossing.bind("act", [](int) {});
  const auto attempt = crossing.method<std::string(int)>("attempt");
  int wrong = 0;
  for (int round = 0; round < kRounds || !isDone; ++round)
    wrong += attempt(round) == "returned " + std::to_string(round) ? 0 : 1;
  CHECK(wrong == 0);
}

}  // namespace demi::test
