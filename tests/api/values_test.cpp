// Values that convert themselves: numbers, collections, records and buffers.
#include <atomic>
#include <demi/user_converters.hpp>
#include <map>
#include <set>
#include <span>
#include <thread>
#include <unordered_map>

#include "tests/api/support.h"

namespace demi::test {
namespace {

struct Point {
  int x;
  int64_t y;
  bool operator==(const Point&) const = default;
};

struct Route {
  std::string name;
  std::vector<Point> stops;
  std::map<std::string, double> costs;
  std::vector<Point> ends;
  std::optional<int> limit;
};

struct HalfPoint {
  int x;
};

struct Spot {
  float x;
  float y;
};

// Each of these looks like more than one kind of value.
struct CallableObject : Object {
  using Object::Object;
  void operator()(int number) const { call("accept", number); }
};
struct KeyedObject : Object {
  using Object::Object;
  using key_type = int;
  using mapped_type = int;
};
struct NamedObject : Object {
  using Object::Object;
  operator std::string_view() const { return "name"; }
};
struct CallableText {
  using key_type = int;
  using mapped_type = int;
  operator std::string_view() const { return "text"; }
  void operator()() const {}
};
struct CallableMap : std::map<int, int> {
  int operator()(int key) const { return at(key); }
};

enum class Day : uint8_t { Monday, Tuesday };

struct Meters {
  double value;
};

}  // namespace
}  // namespace demi::test

DEMI_RECORD(demi::test::Point, "Valued$Point", &demi::test::Point::x, &demi::test::Point::y);
DEMI_RECORD(demi::test::Spot, "Valued$Spot", &demi::test::Spot::x, &demi::test::Spot::y);
DEMI_RECORD(demi::test::HalfPoint, "Valued$Point", &demi::test::HalfPoint::x);
DEMI_RECORD(demi::test::Route, "Valued$Route", &demi::test::Route::name, &demi::test::Route::stops,
            &demi::test::Route::costs, &demi::test::Route::ends, &demi::test::Route::limit);

template <>
struct demi::Converter<demi::test::Day> {
  static constexpr const char* kClass = "java.time.DayOfWeek";
  static Object toJava(const Class& type, test::Day day) {
    return type.callStatic<Object>("of", static_cast<int>(day) + 1);
  }
  static test::Day fromJava(const Object& day) { return static_cast<test::Day>(day.call<int>("ordinal")); }
};

template <>
struct demi::Converter<demi::test::Meters> {
  static constexpr const char* kClass = "java.lang.Double";
  static double toJava(const Class& /*type*/, test::Meters length) { return length.value; }
  static test::Meters fromJava(const Object& length) { return {length.as<double>()}; }
};

template <class T>
struct demi::Converter<std::set<T>> {
  static constexpr const char* kClass = "java.util.TreeSet";
  static Object toJava(const Class& type, const std::set<T>& items) {
    return type.create(std::vector<T>(items.begin(), items.end()));
  }
  static std::set<T> fromJava(const Object& set) {
    const auto items = set.each<T>();
    return {items.begin(), items.end()};
  }
};

namespace demi::test {
namespace {

struct ValuesVm {
  template <class... Arguments>
  std::string ask(const std::string& name, const Arguments&... arguments) const {
    return valued.callStatic<std::string>(name, arguments...);
  }

  Vm vm{Config().classPath(DEMI_VALUED_CLASSES)};
  Class valued = vm.findClass("Valued");
};

}  // namespace

TEST_CASE_FIXTURE(ValuesVm, "numbers widen, box and unbox") {
  const Object map = vm.findClass("java.util.HashMap").create();
  map.call("put", "hp", 7);
  CHECK(map.call<int>("get", "hp") == 7);
  CHECK(map.call<double>("get", "hp") == 7.0);
  CHECK(map.call<Object>("size").as<int>() == 1);
  CHECK(map.call<std::optional<int>>("get", "hp") == 7);
  CHECK(map.call<std::optional<int>>("get", "mana") == std::nullopt);
  map.call("put", true, std::optional<int8_t>(-3));
  map.call("put", u'c', std::optional<float>());
  CHECK(map.call<int64_t>("get", true) == -3);
  CHECK(map.call<bool>("containsKey", u'c'));

  CHECK(valued.callStatic<int64_t>("twice", 21) == 42);
  CHECK(valued.callStatic<int64_t>("twice", u'\uffff') == 131'070);
  CHECK(valued.callStatic<int64_t>("twice", vm.newObject(int16_t{-4})) == -8);
  CHECK(valued.method<double(int)>("twice")(-21) == -42.0);
  CHECK(valued.callStatic<int64_t>("small") == -7);
  CHECK(valued.method<std::string(int)>("widen", "(D)")(1) == "double");

  valued.field("total").set(21);
  valued.field("anything").set(0.5F);
  CHECK(valued.field("total").get<double>() == 21.0);
  CHECK(valued.field("anything").get<double>() == 0.5);
}

TEST_CASE_FIXTURE(ValuesVm, "numbers never narrow, and null is no number") {
  const Object map = vm.findClass("java.util.HashMap").create();
  map.call("put", "big", int64_t{1});
  CHECK(mentions(errorOf([&] { map.call<int>("get", "big"); }).what(), "is java.lang.Long, not int"));
  CHECK(mentions(errorOf([&] { map.call<int>("get", "absent"); }).what(), "is null, not int"));
  CHECK(mentions(errorOf([&] { valued.callStatic<int>("twice", 1); }).what(), "there is: (J)J"));
  CHECK(mentions(errorOf([&] { valued.callStatic("twice", 0.5); }).what(), "there is: (J)J"));
  CHECK(mentions(errorOf([&] { valued.callStatic("twice", nullptr); }).what(), "there is: (J)J"));
  CHECK(mentions(errorOf([&] { ask("onlyLong", 1); }).what(), "NoSuchMethodError"));
  CHECK(mentions(errorOf([&] { valued.field("total").set(0.5); }).what(), "is double, not long"));
  CHECK(mentions(errorOf([&] { valued.field("total").get<int>(); }).what(), "ClassCastException"));
  CHECK(mentions(errorOf([&] { valued.method<void(double)>("twice", "(J)J")(1); }).what(),
                 "Argument 1 is double, not long"));

  CHECK(mentions(errorOf([&] { valued.callStatic<int>("count"); }).what(), "there is: ()V"));
  CHECK(valued.field("total").get<int64_t>() == 0);
}

TEST_CASE_FIXTURE(ValuesVm, "overloads are chosen in Java's phases") {
  CHECK(ask("widen", 1) == "long");
  CHECK(ask("widen", 1.0F) == "double");
  CHECK(ask("box", 1) == "Number 1");
  CHECK(ask("box", true) == "Object true");
  CHECK(ask("pick", 1) == "long");
  CHECK(ask("pick", "text") == "Object");
  CHECK(ask("pick", nullptr) == "List");
  CHECK(ask("pick", std::vector{1}) == "List");
  CHECK(ask("pick", vm.newObject(1)) == "Object");
  CHECK(ask("pick", vm.findClass("java.util.HashSet").create()) == "Collection");
  CHECK(ask("sequence", 1, std::vector{1}) == "array");
  CHECK(ask("sequence", 1, vm.newList(std::vector{1})) == "List");

  const Object builder = vm.findClass("java.lang.StringBuilder").create(int16_t{8});
  builder.call("append", int8_t{1});
  builder.call("append", vm.newList(std::vector{2}));
  builder.call("append", vm.findClass("java.lang.StringBuilder").create("3"));
  builder.call("setLength", int16_t{5});
  CHECK(builder.call<std::string>("toString") == "1[2]3");
}

TEST_CASE_FIXTURE(ValuesVm, "a method that needs no conversion comes before Java's choice") {
  CHECK(ask("earlier", 1, "text") == "int, Object");
  CHECK(ask("byResult", "text") == "Object");
  const Object list = vm.newList(std::vector{5, 0, 7});
  CHECK(list.call<int>("remove", 0) == 5);
  CHECK(list.call<bool>("remove", vm.newObject(7)));
  CHECK(list.as<std::vector<int>>() == std::vector{0});
}

TEST_CASE_FIXTURE(ValuesVm, "overloads that a call cannot mean have no say") {
  const Class type = vm.findClass("Valued$Derived");
  const Object derived = type.create();
  CHECK(derived.call<std::string>("set", 1) == "Derived");
  CHECK(derived.call<std::string>("set", int64_t{1}) == "Base");
  CHECK(derived.call<std::string>("inherited", 1) == "Base");
  CHECK(type.callStatic<std::string>("use", 1) == "Derived");
  CHECK(derived.call<std::string>("nearStatic", 1) == "instance");
  CHECK(derived.call<std::string>("nearStatic", int64_t{1}) == "instance");
  CHECK(type.callStatic<std::string>("nearStatic", 1) == "static");
  CHECK(type.callStatic<std::string>("nearInstance", 1) == "static");
  CHECK(type.callStatic<std::string>("nearInstance", int64_t{1}) == "static");
}

TEST_CASE_FIXTURE(ValuesVm, "a method with the call's primitive types must take its references too") {
  using Text = std::optional<std::string>;
  CHECK(ask("two", "a", 1) == "String, long");
  CHECK(ask("two", Text("a"), 1) == "String, long");
  CHECK(ask("two", vm.newObject("a"), 1) == "String, long");
  CHECK(valued.method<std::string(std::string, int)>("two")("a", 1) == "String, long");
  CHECK(ask("two", std::vector{1}, 1) == "List, int");
  CHECK(mentions(errorOf([&] { ask("two", valued, 1); }).what(), "is java.lang.Class, not java.util.List"));

  CHECK(ask("two", nullptr, 1) == "List, int");
  CHECK(ask("two", Text(), 1) == "List, int");
  CHECK(ask("two", static_cast<const char*>(nullptr), 1) == "List, int");
  CHECK(valued.method<std::string(const Text&, int)>("two")(Text(), 1) == "List, int");
}

TEST_CASE_FIXTURE(ValuesVm, "an optional object counts as an instance of its class") {
  CHECK(ask("named", std::optional<Class>(valued)) == "Object");
  CHECK(ask("named", std::optional<Object>(valued)) == "Object");
  CHECK(ask("named", std::optional<Class>()) == "String");
}

TEST_CASE_FIXTURE(ValuesVm, "a type that looks like several kinds of value crosses as one") {
  const Object seven = vm.newObject(7);
  CHECK(ask("show", seven.as<CallableObject>()) == "Integer 7");
  CHECK(ask("show", seven.as<KeyedObject>()) == "Integer 7");
  CHECK(ask("show", seven.as<NamedObject>()) == "Integer 7");
  CHECK(ask("show", CallableText()) == "String text");
  CHECK(ask("show", CallableMap()) == "LinkedHashMap {}");
}

TEST_CASE_FIXTURE(ValuesVm, "a map that would lose entries is refused") {
  using Many = std::multimap<int64_t, int>;
  CHECK(ask("showMap", Many{{1, 1}, {2, 2}}) == "{1=1, 2=2}");
  CHECK(mentions(errorOf([&] { ask("showMap", Many{{1, 1}, {1, 2}}); }).what(), "keep 1 of its 2 entries"));
  const auto twoOnes = valued.callStatic<Object>("twoOnes");
  CHECK(mentions(errorOf([&] { twoOnes.as<std::map<int64_t, int>>(); }).what(), "keys are equal in C++"));
  CHECK(twoOnes.as<Many>().count(1) == 2);
}

TEST_CASE_FIXTURE(ValuesVm, "numbers are boxed where an array of references is declared") {
  using Rows = std::vector<std::vector<int>>;
  const Class arrays = vm.findClass("java.util.Arrays");
  CHECK(arrays.callStatic<Object>("asList", std::vector{1, 2}).call<std::string>("toString") == "[1, 2]");
  CHECK(ask("boxes", std::vector{0.5}) == "[0.5]");
  CHECK(ask("boxes", Rows{{1, 2}, {}}) == "[[1, 2], []]");
  CHECK(ask("rows", std::vector<int64_t>()) == "Long[]");
  CHECK(ask("rows", Rows{{1}}) == "int[][]");
  CHECK(ask("unboxed", std::vector{1}, 1) == "int[]");
}

TEST_CASE_FIXTURE(ValuesVm, "a lambda returns a List through newList where the type is erased") {
  CHECK(valued.callStatic<int>("supplied", [&] { return vm.newList(std::vector{1, 2}); }) == 2);
}

TEST_CASE_FIXTURE(ValuesVm, "an ambiguous call lists its candidates") {
  const Error crossed = errorOf([&] { ask("cross", 1, 2); });
  CHECK(crossed.kind() == DEMI_ERROR_MISUSE);
  CHECK(mentions(crossed.what(), "(IJ)Ljava/lang/String; (JI)Ljava/lang/String;"));
  const std::string unknown = errorOf([&] { valued.method<void(Object)>("pick"); }).what();
  CHECK(mentions(unknown, "(Ljava/lang/Object;)"));
  CHECK(mentions(unknown, "(Ljava/util/List;)"));
  CHECK_FALSE(mentions(unknown, "(J)"));
}

TEST_CASE_FIXTURE(ValuesVm, "vectors pass as Lists and maps as Maps, both ways") {
  using Groups = std::map<std::string, std::vector<int>>;
  CHECK(valued.callStatic<int>("sum", std::vector{1, 2, 3}) == 6);
  CHECK(ask("showList", std::vector<std::vector<std::string>>{{"a", "b"}, {}}) == "[[a, b], []]");
  CHECK(ask("showList", std::vector<std::optional<double>>{0.5, std::nullopt}) == "[0.5, null]");
  CHECK(ask("showMap", Groups{{"b", {1}}, {"a", {}}}) == "{a=[], b=[1]}");
  CHECK(ask("show", std::unordered_map<int, bool>{{1, true}}) == "LinkedHashMap {1=true}");
  CHECK(ask("show", std::vector{1}).starts_with("int[] "));
  CHECK(valued.callStatic<Groups>("groups") == Groups{{"even", {2}}, {"odd", {1, 3}}});
  CHECK(valued.callStatic<std::vector<Object>>("mixed")[1].as<std::string>() == "two");
  CHECK(vm.newObject(std::vector{1, -2}).as<std::vector<double>>() == std::vector{1.0, -2.0});

  valued.field("scores").set(std::vector{3, 4});
  valued.field("scores").get<Object>().call("add", 5);
  CHECK(valued.field("scores").get<std::vector<int64_t>>() == std::vector<int64_t>{3, 4, 5});

  CHECK(mentions(errorOf([&] { valued.callStatic<std::vector<int>>("mixed"); }).what(), "String, not int"));
  CHECK(mentions(errorOf([&] { valued.callStatic<Groups>("mixed"); }).what(), "not java.util.Map"));
  CHECK(mentions(errorOf([&] { valued.field("anything").get<Groups>(); }).what(), "null, not java.util.Map"));
  CHECK(mentions(errorOf([&] { valued.callStatic<std::vector<int>>("groups"); }).what(),
                 "not an array or a Collection"));
}

TEST_CASE("collections convert rightly while the collector moves their elements") {
  const Vm vm(Config().option("-Xmn1m"));
  std::vector<int64_t> numbers(200'000);
  for (int64_t next = 1000; int64_t& number : numbers) number = next++;
  CHECK(vm.newList(numbers).as<std::vector<int64_t>>() == numbers);
  CHECK(vm.figure(DEMI_FIGURE_COLLECTIONS) > 0);
}

TEST_CASE_FIXTURE(ValuesVm, "an Iterable works in a range-for") {
  std::vector<bool> present;
  for (const Object& item : valued.callStatic<Object>("mixed")) present.push_back(static_cast<bool>(item));
  CHECK(present == std::vector{true, true, false});
  int sum = 0;
  for (const int power : valued.callStatic<Object>("endless").each<int>()) {
    if (power > 8) break;
    sum += power;
  }
  CHECK(sum == 15);
  const Object empty = vm.newList(std::vector<int>());
  CHECK((empty.begin() == empty.end()));
  CHECK(mentions(errorOf([&] { valued.begin(); }).what(), "is java.lang.Class, not java.lang.Iterable"));
  CHECK(mentions(errorOf([] { Object().begin(); }).what(), "is null"));

  const Object list = vm.newList(std::vector{1, 2});
  const auto addToEach = [&] {
    for (const int number : list.each<int>()) list.call("add", number);
  };
  CHECK(mentions(errorOf(addToEach).what(), "ConcurrentModificationException"));
}

TEST_CASE_FIXTURE(ValuesVm, "a struct stands for a record") {
  CHECK(valued.callStatic<Point>("moved", Point{1, -5}) == Point{2, -4});
  CHECK(ask("show", Point{1, 2}) == "Point Point[x=1, y=2]");
  const Route route{"north", {{1, 2}, {3, 4}}, {{"toll", 1.5}}, {{5, 6}}, std::nullopt};
  const auto back = valued.callStatic<Route>("reversed", route);
  CHECK(back.name == "north");
  CHECK(back.stops == std::vector<Point>{{3, 4}, {1, 2}});
  CHECK(back.costs == route.costs);
  CHECK(back.ends == route.ends);
  CHECK_FALSE(back.limit.has_value());

  CHECK(valued.field("anything").get<std::optional<Point>>() == std::nullopt);
  CHECK(mentions(errorOf([&] { valued.field("anything").get<Point>(); }).what(), "null, not Valued$Point"));
  CHECK(mentions(errorOf([&] { valued.callStatic<Point>("size"); }).what(), "Valued$Size, not Valued$Point"));
  CHECK(mentions(errorOf([&] { valued.callStatic<HalfPoint>("moved", Point{}); }).what(),
                 "has 2 components, not 1"));
  CHECK(
      mentions(errorOf([&] { valued.callStatic("moved", HalfPoint{}); }).what(), "needs 2 arguments, not 1"));
}

TEST_CASE_FIXTURE(ValuesVm, "a record is made by its canonical constructor") {
  CHECK(ask("show", Spot{1, 2}) == "Spot Spot[x=1.0, y=2.0]");
}

TEST_CASE("a plugin's records are found by its loader, and converting does not keep it loaded") {
  const Vm vm;
  const auto alive = std::make_shared<int>(0);
  for (int version = 0; version < 2; ++version) {
    const Object loader = vm.newLoader(DEMI_VALUED_CLASSES);
    const Class valued = vm.findClass("Valued", loader);
    CHECK(valued.callStatic<Point>("moved", Point{1, 1}) == Point{2, 2});
    valued.bind("hostPoints", [alive](const std::vector<int>& xs, const std::map<std::string, int64_t>& y) {
      return std::vector<Point>{{xs.at(0), y.at("y")}, {xs.at(1), 0}};
    });
    CHECK(valued.callStatic<std::string>("askForPoints") == "[Point[x=1, y=9], Point[x=2, y=0]]");
    valued.field("action").set([alive] {});
    CHECK(vm.newObject(Point{3, 4}, loader).getClass() == vm.findClass("Valued$Point", loader));
    CHECK(mentions(errorOf([&] { vm.newObject(Point{}); }).what(), "ClassNotFoundException: Valued$Point"));
  }
  for (int tries = 0; tries < 1000 && alive.use_count() > 1; ++tries) vm.collect();
  CHECK(alive.use_count() == 1);
}

TEST_CASE_FIXTURE(ValuesVm, "a host adds converters of its own") {
  CHECK(ask("showList", std::vector{Day::Tuesday, Day::Monday}) == "[TUESDAY, MONDAY]");
  CHECK(vm.newObject(Day::Monday).call<Day>("plus", 1) == Day::Tuesday);
  CHECK(vm.findClass("java.lang.Math").callStatic<Meters>("sqrt", Meters{9}).value == 3);
  CHECK(ask("pick", std::set{2, 1}) == "Collection");
  CHECK(vm.newObject(std::set{2, 1}).call<std::set<int>>("headSet", 2) == std::set{1});
}

TEST_CASE_FIXTURE(ValuesVm, "a span of numbers is lent as a buffer in native order") {
  std::array floats{1.5F, -2.0F};
  std::vector ints{1, 2, 3};
  CHECK(ask("scale", std::span(floats)) == "floats");
  CHECK(ask("scale", vm.lend(ints.data(), 2)) == "ints");
  CHECK(floats == std::array{3.0F, -4.0F});
  CHECK(ints == std::vector{2, 4, 3});
  CHECK(
      mentions(errorOf([&] { ask("scale", std::span<const int>(ints)); }).what(), "ReadOnlyBufferException"));

  const auto first = [&](auto number) {
    return vm.lend(&number, 1).template call<decltype(number)>("get", 0);
  };
  CHECK(first(u'\u1234') == u'\u1234');
  CHECK(first(int16_t{-300}) == -300);
  CHECK(first(int64_t{1} << 40) == int64_t{1} << 40);
  CHECK(first(0.1) == 0.1);
  const auto* bytes = reinterpret_cast<const uint8_t*>(ints.data());
  CHECK(vm.lend(bytes, 4).call<int>("getInt", 0) == 2);
  CHECK(vm.newBuffer(ints.data(), 4).call<int>("getInt", 0) == 2 << 24);
  CHECK(vm.lend(static_cast<float*>(nullptr), 0).call<int>("capacity") == 0);
}

TEST_CASE("a callback's arguments follow their objects, suit any thread, and end with it") {
  const Vm vm(Config().classPath(DEMI_VALUED_CLASSES));
  const Class valued = vm.findClass("Valued");
  struct State {
    const Vm& vm;
    Method<std::string(int)> join;
    std::vector<demi_ref> seen;
  } state{vm, valued.method<std::string(int)>("join"), {}};
  const demi_callback join = [](demi_vm* owner, void* data, const demi_value* arguments, size_t count,
                                demi_value* result) {
    State& shared = *static_cast<State*>(data);
    const bool isOutermost = shared.seen.empty();
    shared.seen.push_back(arguments[0].as.ref);
    std::string text = isOutermost ? shared.join(2) : "";
    shared.vm.collect();
    std::jthread([&] {
      for (const demi_value& argument : std::span(arguments, count))
        text += shared.vm.retain(argument.as.ref).as<std::optional<std::string>>().value_or("-");
    }).join();
    return demi_new_string(owner, text.data(), text.size(), &result->as.ref);
  };
  REQUIRE(demi_bind(vm.get(), valued.ref(), "hostJoin", nullptr, join, &state, nullptr) == nullptr);
  CHECK(state.join(1) == "a2b2-d2e2f2a1b1-d1e1f1");

  valued.bind(
      "hostJoin",
      [&](const Object& a, const Object&, const Object&, const Object&, const Object&, const Object&) {
        for (const demi_ref stale : state.seen)
          CHECK(mentions(errorOf([&] { vm.retain(stale); }).what(), "has been released"));
        return a.as<std::string>();
      },
      "(******)");
  CHECK(state.join(3) == "a3");

  const demi_callback identity = [](demi_vm*, void*, const demi_value* arguments, size_t,
                                    demi_value* result) -> demi_error* {
    *result = arguments[1];
    return nullptr;
  };
  REQUIRE(demi_bind(vm.get(), valued.ref(), "hostJoin", nullptr, identity, nullptr, nullptr) == nullptr);
  std::atomic<int> wrong = 0;
  {
    // More threads than the table of references has cursors.
    std::array<std::jthread, 40> threads;
    for (int number = 0; std::jthread & thread : threads) {
      thread = std::jthread([&, own = number++] {
        for (int i = 0; i < 2000; ++i) wrong += state.join(own) == "b" + std::to_string(own) ? 0 : 1;
      });
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("references stay right while threads add them, release each other's, and collect") {
  const Vm vm(Config().option("-Xmn1m"));
  std::mutex mutex;
  std::vector<std::pair<Object, std::string>> held(3000);
  std::atomic<int> wrong = 0;
  {
    std::array<std::jthread, 6> threads;
    for (size_t number = 0; std::jthread & thread : threads) {
      thread = std::jthread([&, own = number++] {
        for (size_t i = 0; i < 10'000; ++i) {
          const std::string text = std::string(100, 'x') + std::to_string((i * threads.size()) + own);
          std::pair mine(vm.newObject(text), text);
          {
            const std::lock_guard lock(mutex);
            mine.swap(held[(i * i + own) % held.size()]);
          }
          if (mine.first && mine.first.as<std::string>() != mine.second) ++wrong;
          if (own == 0 && i % 2000 == 0) vm.collect();
        }
      });
    }
  }
  CHECK(wrong == 0);
  CHECK(vm.figure(DEMI_FIGURE_COLLECTIONS) > 5);
  const uint64_t used = vm.figure(DEMI_FIGURE_HEAP_USED_BYTES);
  held.clear();
  vm.collect();
  CHECK(vm.figure(DEMI_FIGURE_HEAP_USED_BYTES) < used);
}

// A full table takes a gigabyte, so this runs only with --no-skip.
TEST_CASE("a full table of references recovers when one is released" * doctest::skip()) {
  const Vm vm;
  const Object text = vm.newObject("held");
  const auto retain = [&](demi_ref& copy) {
    demi_error* error = demi_retain(vm.get(), text.ref(), &copy);
    return error == nullptr ? std::nullopt : std::optional(Error(error).kind());
  };
  demi_ref first{};
  demi_ref last{};
  REQUIRE_FALSE(retain(first).has_value());
  for (demi_ref next{}; !retain(next);) last = next;
  for (demi_ref released : {first, last}) {
    demi_release(vm.get(), released);
    CHECK_FALSE(retain(released).has_value());
    CHECK((retain(released) == DEMI_ERROR_OUT_OF_MEMORY));
  }
}

TEST_CASE("strings of any length and alphabet come back whole") {
  const Vm vm;
  for (const size_t length : {0, 1, 127, 128, 255, 256, 257, 5000}) {
    for (const std::string letter : {"a", "\xc3\xa9", "\xe2\x82\xac"}) {
      std::string text;
      for (size_t i = 0; i < length; ++i) text += letter;
      CHECK(vm.newObject(text).as<std::string>() == text);
    }
  }
  for (size_t place = 0; place < 18; ++place) {
    for (const char* rest : {"", "and a few words more"}) {
      const std::string text = std::string(place, 'a') + "\xc3\xa9" + rest;
      CHECK(vm.newObject(text).as<std::string>() == text);
    }
  }
}

}  // namespace demi::test
