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
  CHECK(lacks("FILES", "size", root + "/outside/file"));
  CHECK(attempt("exists", root + "/outside") == "false");
  CHECK(attempt("jdk") == "4 false");

  confined.newLoader(root + "/outside");
  CHECK(attempt("stream", root + "/outside/file") == "outside");
}

TEST_CASE_FIXTURE(GrantsFixture, "without grants, nothing is changed, mapped or told about the process") {
  const std::string file = root + "/inside/file";
  for (const char* what :
       {"write", "update", "create", "delete", "move", "link", "mode", "time", "attribute"}) {
    CHECK_MESSAGE(lacks("FILES", what, file), attempt(what, file));
  }
  CHECK(attempt("stream", file) == "inside");
  CHECK(lacks("MAPPED_FILES", "map", file));
  CHECK(attempt("variables") == "0");
  CHECK(lacks("ENVIRONMENT", "command"));
  CHECK(lacks("ENVIRONMENT", "parent"));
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
