// Lambdas and C++ objects that implement Java's interfaces.
#include "tests/api/support.h"

namespace demi::test {
namespace {

struct InterfacesVm {
  Vm vm{Config().classPath(DEMI_VALUED_CLASSES)};
  Class valued = vm.findClass("Valued");
};

class Countdown {
 public:
  explicit Countdown(int from) : left_(from) {}
  bool hasNext() const { return left_ > 0; }
  int next() noexcept { return left_--; }

 private:
  int left_;
};

int lengthOfText(const std::string& text) { return static_cast<int>(text.size()); }

}  // namespace

TEST_CASE_FIXTURE(InterfacesVm, "a lambda passes for a functional interface") {
  const Object list = vm.newList(std::vector<std::string>{"ccc", "a", "bb"});
  list.call("sort",
            [](const std::string& a, const std::string& b) { return lengthOfText(a) - lengthOfText(b); });
  list.call("replaceAll", [](const std::string& text) { return text + "!"; });
  std::string joined;
  list.call("forEach", [&](const std::string& text) { return joined += text; });
  CHECK(joined == "a!bb!ccc!");
  CHECK(vm.findClass("java.util.HashMap").create().call<int>("computeIfAbsent", "four", lengthOfText) == 4);
  CHECK(valued.callStatic<int>("fold", [](int a, int b) { return a + b; }, 400'000) == 200'000);

  int runs = 0;
  CHECK(valued.callStatic<std::string>("submit", [&] { ++runs; }) == "Runnable");
  CHECK(valued.callStatic<std::string>("submit", [] { return 5; }) == "Callable 5");
  CHECK(valued.callStatic<std::string>("submit", [&](int64_t more) { runs += static_cast<int>(more); }) ==
        "IntConsumer");
  const Object thread = vm.findClass("java.lang.Thread").create([&] { runs *= 10; });
  thread.call("start");
  thread.call("join");
  CHECK(runs == 50);

  CHECK(mentions(errorOf([&] { list.call("forEach", [] {}); }).what(),
                 "there is: (Ljava/util/function/Consumer;)V"));
  CHECK(mentions(errorOf([&] { list.call("forEach", [](int) {}); }).what(), "is java.lang.String, not int"));
  CHECK(mentions(errorOf([&] { vm.newObject([] {}); }).what(), "use Class::implement"));
}

TEST_CASE_FIXTURE(InterfacesVm, "functions or an object implement any interface") {
  const Class listener = vm.findClass("Valued$Listener");
  const Override onEvent("onEvent", [](const std::string& name, int64_t tick) {
    return name == "tick" && tick == int64_t{1} << 40;
  });
  const Override path("path", [](int length) { return std::vector<int>(length, 7); });
  CHECK(valued.callStatic<std::string>("notify", listener.implement({onEvent, path})) ==
        "true [7, 7] untitled");
  const Object titled = listener.implement(
      {path, onEvent, {"title", [] { return "mine"; }}, {"toString", [] { return "shown"; }}});
  CHECK(valued.callStatic<std::string>("notify", titled) == "true [7, 7] mine");
  CHECK(valued.callStatic<std::string>("box", titled) == "Object shown");

  const auto countdown = std::make_shared<Countdown>(4);
  Object iterator =
      vm.findClass("java.util.Iterator")
          .implement({{"hasNext", countdown, &Countdown::hasNext}, {"next", countdown, &Countdown::next}});
  CHECK(valued.callStatic<int>("sum", [&] { return iterator; }) == 10);

  CHECK(vm.findClass("Valued$Shout")
            .implement([](const std::string& text) { return text + "!"; })
            .call<std::string>("apply", "go") == "go!");
  CHECK(vm.findClass("Valued$Named").implement([] { return "Ann"; }).call<std::string>("get") == "Ann");
  const Class marker = vm.findClass("java.io.Serializable");
  CHECK(marker.isInstance(marker.implement({})));
}

TEST_CASE_FIXTURE(InterfacesVm, "an implementation throws the host's exceptions into Java") {
  const Error refused =
      errorOf([&] { valued.callStatic("submit", [] { throw Error("Valued$Refusal", "no"); }); });
  CHECK(std::string(refused.what()) == "Valued$Refusal: no");
  CHECK(mentions(refused.stackTrace(), "at Valued.submit"));
  CHECK(mentions(errorOf([&] { valued.callStatic("fold", [](int, int) { return 0.5; }, 1); }).what(),
                 "is double, not int"));
}

TEST_CASE_FIXTURE(InterfacesVm, "an implementation that does not fit is refused, and freed") {
  const auto alive = std::make_shared<int>(0);
  const auto nothing = [alive] {};
  const auto refusalOf = [&](const char* type, std::initializer_list<Override> overrides) {
    return std::string(errorOf([&] { vm.findClass(type).implement(overrides); }).what());
  };
  CHECK(mentions(refusalOf("Valued", {{"count", nothing}}), "Valued is not an interface"));
  CHECK(mentions(refusalOf("Valued$Shape", {}), "is sealed"));
  CHECK(mentions(refusalOf("Valued$Listener", {{"", nothing}}), "has 2 abstract methods"));
  CHECK(mentions(refusalOf("Valued$Listener", {{"helper", nothing}}), "cannot be overridden"));
  CHECK(mentions(refusalOf("Valued$Listener", {{"path", [](int) { return nullptr; }}}),
                 "also needs: onEvent(Ljava/lang/String;J)Z"));
  CHECK(mentions(refusalOf("java.lang.Runnable", {{"run", nothing}, {"", nothing}}), "overridden twice"));
  CHECK(mentions(refusalOf("java.lang.Runnable", {{"notify", nothing}}), "cannot be overridden"));
  CHECK(mentions(refusalOf("java.lang.Runnable", {{"walk", nothing}}), "NoSuchMethodError"));
  CHECK(
      mentions(refusalOf("java.util.function.Supplier", {{"", nothing}}), "there is: ()Ljava/lang/Object;"));
  CHECK(mentions(refusalOf("java.lang.Appendable", {{"append", [](char16_t) { return nullptr; }}}),
                 "needs one of these descriptors"));
  CHECK(alive.use_count() == 2);
}

TEST_CASE("implementations are freed once they are collected, without the host's asking") {
  const auto alive = std::make_shared<int>(0);
  {
    const Vm vm(Config().classPath(DEMI_VALUED_CLASSES).limit(DEMI_LIMIT_METADATA_BYTES, 8 << 20));
    const Class valued = vm.findClass("Valued");
    valued.field("action").set([alive] { ++*alive; });
    constexpr int kMade = 20'000;
    for (int i = 0; i < kMade; ++i) valued.callStatic("submit", [alive] { ++*alive; });
    CHECK(alive.use_count() < kMade / 2);
    for (int tries = 0; tries < 1000 && alive.use_count() > 2; ++tries) vm.collect();
    CHECK(alive.use_count() == 2);
    valued.field("action").get<Object>().call("run");
    CHECK(*alive == kMade + 1);
  }
  CHECK(alive.use_count() == 1);
}

TEST_CASE_FIXTURE(InterfacesVm, "a snapshot is refused while an implementation is in use") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/saved";
  valued.field("action").set([] {});
  const Error refused = errorOf([&] { vm.saveSnapshot(path); });
  CHECK(refused.kind() == DEMI_ERROR_SNAPSHOT);
  CHECK(mentions(refused.what(), "the host's implementation of java.lang.Runnable"));

  valued.field("action").set(nullptr);
  const auto add = [](int a, int b) { return a + b; };
  CHECK(valued.callStatic<int>("fold", add, 400'000) == 200'000);
  vm.saveSnapshot(path);
  const Vm restored(Config().snapshot(Snapshot(path)));
  CHECK(restored.findClass("Valued").callStatic<int>("fold", add, 400'000) == 200'000);
}

}  // namespace demi::test
