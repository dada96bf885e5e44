#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "tests/api/support.h"

namespace demi::test {
namespace {

// A VM without grants whose class path has the folder inside/, and one with all of them to prepare it.
struct GrantsFixture {
  GrantsFixture() = default;
  GrantsFixture(const GrantsFixture&) = delete;
  GrantsFixture& operator=(const GrantsFixture&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): that would end the test, as it should
  ~GrantsFixture() { helper.callStatic("removeFolder", root); }

  std::string attempt(const char* what, const std::string& path = "") const {
    return reach.callStatic<std::string>("attempt", what, path);
  }
  bool lacks(const std::string& grant, const char* what, const std::string& path = "") const {
    return mentions(attempt(what, path), "lacks the grant DEMI_GRANT_" + grant);
  }

  Vm trusted{Config().classPath(DEMI_REACH_CLASSES).grant(DEMI_GRANT_ALL)};
  Class helper = trusted.findClass("Reach");
  std::string root = helper.callStatic<std::string>("makeFolder");
  Vm confined{Config().classPath(DEMI_REACH_CLASSES).classPath(root + "/inside")};
  Class reach = confined.findClass("Reach");
};

TEST_CASE_FIXTURE(GrantsFixture, "without grants, a path counts by where it leads") {
  const auto home = trusted.findClass("java.lang.System").callStatic<std::string>("getProperty", "java.home");
  for (const char* what : {"stream", "channel"}) {
    for (const char* path : {"/inside/file", "/inside/in", "/outside/../inside/./file"}) {
      CHECK(attempt(what, root + path) == "inside");
    }
    for (const char* path : {"/outside/file", "/outside/none", "/inside2/file", "/inside/../outside/file",
                             "/inside/out/file", "/inside/out/../inside2/file"}) {
      CHECK_MESSAGE(lacks("FILES", what, root + path), std::string(path));
    }
    CHECK(lacks("FILES", what, home + "/../../../../../.." + root + "/outside/file"));
    CHECK(mentions(attempt(what, home + "/conf/logging.properties"), "handlers"));
    CHECK_FALSE(lacks("FILES", what, root + "/inside/none"));
  }
  CHECK(lacks("FILES", "relative", root + "/inside"));
  for (const char* what : {"size", "zip", "url", "asynchronous", "watch", "map"})
    CHECK_MESSAGE(lacks("FILES", what, root + "/outside/file"), attempt(what, root + "/outside/file"));
  CHECK(attempt("exists", root + "/outside") == "false");
  CHECK(attempt("jdk") == "4 false");

  confined.newLoader(root + "/outside");
  CHECK(attempt("stream", root + "/outside/file") == "outside");
}

TEST_CASE_FIXTURE(GrantsFixture, "without grants, nothing is changed, mapped or told about the process") {
  const std::string file = root + "/inside/file";
  for (const char* what : {"write", "update", "create", "delete", "move", "link", "mode", "time", "attribute",
                           "copy", "temporary", "map privately", "map for writing"}) {
    CHECK_MESSAGE(lacks("FILES", what, file), attempt(what, file));
  }
  CHECK(attempt("delete on close", file) == "true");
  CHECK(attempt("stream", file) == "inside");
  CHECK(lacks("MAPPED_FILES", "map", file));
  CHECK(attempt("variables") == "0");
  CHECK(lacks("ENVIRONMENT", "command"));
  CHECK(lacks("ENVIRONMENT", "parent"));
  CHECK(lacks("ENVIRONMENT", "processes"));
  CHECK(lacks("PROCESSES", "spawn"));
}

TEST_CASE_FIXTURE(GrantsFixture,
                  "without grants, the host's standard streams are only read from and added to") {
  FILE* file = std::tmpfile();
  std::fputs("the host's", file);
  std::fflush(file);
  const std::array saved{dup(STDIN_FILENO), dup(STDERR_FILENO)};
  dup2(fileno(file), STDIN_FILENO);
  dup2(fileno(file), STDERR_FILENO);
  std::string allowed;
  for (const char* what : {"rewind", "skip", "overwrite", "truncate", "write input", "transfer to input"}) {
    if (!lacks("", what, root + "/inside/file")) allowed.append(what).append(";");
  }
  const auto withGrant = helper.callStatic<std::string>("attempt", "rewind", "");
  dup2(saved[0], STDIN_FILENO);
  dup2(saved[1], STDERR_FILENO);
  for (const int descriptor : saved) close(descriptor);
  std::array<char, 32> contents{};
  CHECK(std::string(contents.data(), pread(fileno(file), contents.data(), contents.size(), 0)) ==
        "the host's");
  std::fclose(file);
  CHECK(allowed == "");  // NOLINT(readability-container-size-empty): a failure shows which
  CHECK(withGrant == "0");
}

TEST_CASE("each grant opens its own door and no other") {
  const std::string library = DEMI_REACH_CLASSES "/libreach.so";
  setenv("DEMI_SECRET", "told", 1);
  for (const demi_grant grant :
       {demi_grant{}, DEMI_GRANT_FILES, DEMI_GRANT_MAPPED_FILES, DEMI_GRANT_ENVIRONMENT,
        DEMI_GRANT_NATIVE_LIBRARIES, DEMI_GRANT_RAW_MEMORY}) {
    CAPTURE(grant);
    const Vm vm(Config()
                    .classPath(DEMI_REACH_CLASSES)
                    .classPath(DEMI_MEMORY_CLASSES)
                    .option("-Djava.library.path=" DEMI_REACH_CLASSES)
                    .option("--enable-native-access=ALL-UNNAMED")
                    .grant(grant));
    const auto attempt = vm.findClass("Reach").method<std::string(std::string, std::string)>("attempt");
    const auto expect = [&](demi_grant needed, const std::string& outcome, const char* with,
                            const char* without) {
      CHECK_MESSAGE(mentions(outcome, grant == needed ? with : without), outcome);
    };
    expect(DEMI_GRANT_FILES, attempt("url", DEMI_PLUGIN_CLASSES "/Plugin.class"), "202", "DEMI_GRANT_FILES");
    expect(DEMI_GRANT_MAPPED_FILES, attempt("map", library), "127", "DEMI_GRANT_MAPPED_FILES");
    expect(DEMI_GRANT_ENVIRONMENT, attempt("variable", ""), "told told", "null null");
    expect(DEMI_GRANT_NATIVE_LIBRARIES, attempt("load", library), "42", "DEMI_GRANT_NATIVE_LIBRARIES");
    expect(DEMI_GRANT_NATIVE_LIBRARIES, attempt("load by name", "reach"), "42",
           "DEMI_GRANT_NATIVE_LIBRARIES");
    expect(DEMI_GRANT_RAW_MEMORY, vm.findClass("Memory").callStatic<std::string>("attempt", "reflection"),
           "reached", "ClassNotFoundException");
    void* loaded = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    CHECK((loaded != nullptr) == (grant == DEMI_GRANT_NATIVE_LIBRARIES));
    if (loaded != nullptr) dlclose(loaded);
  }
  unsetenv("DEMI_SECRET");
}

TEST_CASE("raw memory takes the grant, or an option that opens the JDK") {
  Transcript warnings;
  const Config config =
      Config()
          .classPath(DEMI_MEMORY_CLASSES)
          .option("-Xbatch")
          .option("-XX:CompileThresholdScaling=0.01")
          .option("-XX:CompileCommand=compileonly,Memory::*")
          .option(javaRelease() < 21 ? "--add-modules=jdk.incubator.foreign,jdk.incubator.vector"
                                     : "--add-modules=jdk.incubator.vector")
          .onOutput(warnings.sink());
  const Vm confined(config);
  Config open = Config(config).grant(DEMI_GRANT_RAW_MEMORY);
  for (const char* package : {"jdk.internal.misc", "sun.nio.ch", "java.nio", "java.lang.invoke"})
    open.option(std::string("--add-opens=java.base/").append(package).append("=ALL-UNNAMED"));
  const Vm opened(open);
  const auto attempt = [](const Vm& vm, const std::string& way) {
    return vm.findClass("Memory").callStatic<std::string>("attempt", way);
  };
  const auto refusals = std::to_array<std::pair<std::string, std::string>>({
      {"bytecode", "ClassNotFoundException"},
      {"reflection", "ClassNotFoundException"},
      {"handle", "ClassNotFoundException"},
      {"descriptor", "ClassNotFoundException"},
      {"loader", "ClassNotFoundException"},
      {"module", "NullPointerException"},
      {"factory", "ClassNotFoundException"},
      {"foreign", "ClassNotFoundException"},
      {"vector", "ClassNotFoundException"},
      {"internal bytecode", "IllegalAccessError"},
      {"internal method reference", "IllegalAccessError"},
      {"internal method", "IllegalAccessException"},
      {"internal field", "InaccessibleObjectException"},
      {"internal handle", "IllegalAccessException"},
      {"borrowed field", "InaccessibleObjectException"},
      {"trusted lookup", "InaccessibleObjectException"},
      {"address field", "InaccessibleObjectException"},
      {"address handle", "IllegalAccessException"},
      {"address method", "IllegalAccessError"},
      {"cleaner", "IllegalAccessError"},
  });
  for (const auto& row : refusals) {
    const std::string& way = row.first;
    // Later JDKs have that API in java.base, where foreign_test.cpp tries it.
    if (way == "foreign" && javaRelease() >= 21) continue;
    CHECK_MESSAGE(attempt(confined, way) == row.second, way);
    CHECK_MESSAGE(attempt(opened, way) == "reached", way);
  }
  // A copy of the JDK's class has neither its rights nor its natives.
  // On 25 it cannot even be linked, for want of a nested class.
  CHECK(attempt(confined, "copy") == (javaRelease() < 25 ? "IllegalAccessError" : "ClassNotFoundException"));
  CHECK(attempt(confined, "layer") == "IllegalAccessError");
  CHECK(attempt(confined, "internal copy") == "UnsatisfiedLinkError");
}

TEST_CASE_FIXTURE(GrantsFixture, "output goes to the host, and what a VM opened goes with it") {
  const auto isMapped = [&] {
    return mentions(helper.callStatic<std::string>("attempt", "stream", "/proc/self/maps"), root);
  };
  const int before = helper.callStatic<int>("countDescriptors");
  Transcript transcript;
  {
    const Vm vm(Config().classPath(DEMI_REACH_CLASSES).grant(DEMI_GRANT_ALL).onOutput(transcript.sink()));
    vm.findClass("Reach").callStatic("print");
    vm.findClass("Reach").callStatic("holdEverything", root + "/inside/file");
    CHECK(helper.callStatic<int>("countDescriptors") > before + 5);
    CHECK(isMapped());
  }
  CHECK(helper.callStatic<int>("countDescriptors") == before);
  CHECK_FALSE(isMapped());
  CHECK(transcript[DEMI_STREAM_OUT] == "stream channel");
  CHECK(transcript[DEMI_STREAM_ERR] == "error\n");
}

}  // namespace
}  // namespace demi::test
