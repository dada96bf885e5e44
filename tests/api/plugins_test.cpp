#include "tests/api/support.h"

namespace demi::test {
namespace {

TEST_CASE("during a call, the context class loader is the plugin's") {
  const TemporaryFolder services;
  std::filesystem::create_directories(services.path() + "/META-INF/services");
  std::ofstream(services.path() + "/META-INF/services/java.lang.Runnable") << "Provided\n";
  const Vm vm(Config().option("-Xbatch"));
  const Object loader = vm.newLoader(services.path() + ":" + DEMI_PROVIDED_CLASSES);
  const Class plugin = vm.findClass("Provided", loader);
  CHECK(plugin.callStatic<int>("providers") == 1);
  const Object instance = plugin.create();
  const auto isInContext = plugin.method<bool()>("isInContext");
  const auto run = vm.findClass("java.lang.Runnable").method<void()>("run");
  // Often enough for them to be compiled, and so be called the quick way.
  for (int i = 0; i < 500; ++i) {
    run(instance);
    REQUIRE((isInContext() && plugin.field("hadOwnLoader").get<bool>()));
  }
  const auto thread = vm.findClass("java.lang.Thread").callStatic<Object>("currentThread");
  CHECK(thread.call<Object>("getContextClassLoader") == loader.call<Object>("getParent"));
}

TEST_CASE("JDBC finds each plugin's driver, and lets a closed plugin go") {
  const Vm vm(Config().grant(DEMI_GRANT_ALL));
  std::vector<Object> loaders(3);
  for (Object& loader : loaders)
    loader = vm.newLoader(std::string(DEMI_PROVIDED_CLASSES) + ":/usr/share/java/h2.jar");
  for (const Object& loader : loaders)
    CHECK(vm.findClass("Provided", loader).callStatic<std::string>("database") == "org.h2.Driver");
  for (const Object& loader : loaders) vm.closeLoader(loader);
  loaders.clear();
  vm.collect();
  CHECK(!mentions(vm.report(DEMI_REPORT_LOADERS), "URLClassLoader"));
}

TEST_CASE("closing a loader closes its jars") {
  const Vm vm;
  const auto home = vm.findClass("java.lang.System").callStatic<std::string>("getProperty", "java.home");
  const Object loader = vm.newLoader(home + "/lib/jrt-fs.jar");
  const auto hasManifest = [&] { return bool{loader.call<Object>("findResource", "META-INF/MANIFEST.MF")}; };
  CHECK(hasManifest());
  const int before = openDescriptors();
  vm.closeLoader(loader);
  CHECK(openDescriptors() == before - 1);
  CHECK(!hasManifest());
  CHECK(errorOf([&] { vm.closeLoader(vm.newObject("text")); }).kind() == DEMI_ERROR_MISUSE);
}

TEST_CASE("a host can ask whose objects fill the heap") {
  const Vm vm;
  const Object greedy = vm.newLoader(DEMI_PROVIDED_CLASSES);
  const Object modest = vm.newLoader(DEMI_PROVIDED_CLASSES);
  vm.findClass("Provided", greedy).callStatic("keep", 9);
  vm.findClass("Provided", modest).callStatic("keep", 2);
  CHECK((vm.loaderBytes(greedy) >> 20) == 9);
  CHECK((vm.loaderBytes(modest) >> 20) == 2);
  const std::string report = vm.report(DEMI_REPORT_LOADERS);
  CHECK(report.find(std::to_string(vm.loaderBytes(greedy))) < report.find("URLClassLoader of Provided"));
}

TEST_CASE("the code cache report is there at any time") {
  const TemporaryFolder folder;
  for (const bool hasHistory : {false, true}) {
    const Vm vm(Config()
                    .classPath(DEMI_LATE_CLASSES)
                    .option("-Xbatch")
                    .option("-XX:CodeCacheReport=" + (hasHistory ? folder.path() + "/report.json" : "")));
    vm.findClass("Late").callStatic<int64_t>("recurse", 20);
    const std::string json = vm.report(DEMI_REPORT_CODE_CACHE_JSON);
    CHECK(mentions(json, R"("method":"recurse")"));
    CHECK(mentions(json, R"("callee")") == hasHistory);
    CHECK(mentions(vm.report(DEMI_REPORT_CODE_CACHE_HTML), "</html>"));
  }
}

TEST_CASE("a library that fails for want of Unsafe is told which grant that takes") {
  const Vm vm(Config().classPath(DEMI_PROVIDED_CLASSES));
  const auto traceOf = [&](const char* name) {
    return std::string(
        errorOf([&] { vm.findClass(name).callStatic("allocateWithoutConstructor"); }).stackTrace());
  };
  CHECK(mentions(traceOf("Provided"), "DEMI_GRANT_RAW_MEMORY"));
  CHECK(!mentions(traceOf("Missing"), "DEMI_GRANT_RAW_MEMORY"));
}

}  // namespace
}  // namespace demi::test
