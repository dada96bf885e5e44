#include "core/base/cgroup.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/base/bits.h"
#include "core/base/pinned.h"

namespace demi {
namespace {

// The files of one process and of its control groups, in a temporary folder.
class MockCgroups : Pinned {
 public:
  MockCgroups() : top_(std::filesystem::temp_directory_path() / "cgroups-XXXXXX") {
    REQUIRE(mkdtemp(top_.data()) != nullptr);
    add("mountinfo", "20 1 8:1 / / rw shared:1 - ext4 /dev/root rw");
  }
  ~MockCgroups() {
    std::error_code ignored;
    std::filesystem::remove_all(top_, ignored);
  }

  void add(const std::string& file, const std::string& line) const {
    const std::filesystem::path path = top_ + '/' + file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::app) << line << '\n';
  }
  // Version 2 has no controllers.
  void mount(const std::string& group, const std::string& folder, const std::string& controllers = "") const {
    add("mountinfo", "30 20 0:26 " + group + ' ' + top_ + '/' + folder + " rw shared:9 master:2 - " +
                         (controllers.empty() ? "cgroup2 none rw" : "cgroup cgroup rw," + controllers));
  }
  CgroupLimits limits() const { return readCgroupLimits(top_); }

 private:
  std::string top_;
};

TEST_CASE_FIXTURE(MockCgroups, "version 2 takes the tightest limits of a group and its ancestors") {
  add("cgroup", "0::/pods/a:b/app");
  for (int i = 0; i < 200; ++i) add("mountinfo", "21 20 0:5 / /snap/cgroup2 ro - squashfs cgroup2 ro");
  mount("/", "fs");
  add("fs/pods/a:b/app/memory.max", "max");
  add("fs/pods/a:b/app/cpu.max", "max 100000");
  CHECK(limits().memoryBytes == CgroupLimits::kNone);
  CHECK(limits().processors == CgroupLimits::kNone);

  add("fs/pods/a:b/memory.max", "1073741824");
  add("fs/pods/memory.max", "536870912");
  add("fs/pods/a:b/cpu.max", "250000 100000");
  add("fs/pods/cpu.max", "800000 100000");
  add("memory.max", "4096");
  CHECK(limits().memoryBytes == 512 * kMB);
  CHECK(limits().processors == 3);
}

TEST_CASE_FIXTURE(MockCgroups, "in a namespace the group is the top of its mount") {
  add("cgroup", "0::/");
  mount("/", "with\\040space");
  add("with space/memory.max", "268435456");
  add("with space/cpu.max", "1000 100000");
  CHECK(limits().memoryBytes == 256 * kMB);
  CHECK(limits().processors == 1);
}

TEST_CASE_FIXTURE(MockCgroups, "version 1 has a mount for each controller, and hidden ancestors") {
  add("cgroup", "5:cpuset:/elsewhere\n4:memory:/docker/one\n3:cpu,cpuacct:/docker/one/app\n1:name=systemd:/");
  mount("/", "cpuset", "cpuset");
  mount("/docker/one", "cpu", "cpu,cpuacct");
  mount("/docker/one", "memory", "memory");
  add("cpu/app/cpu.cfs_quota_us", "-1");
  add("cpu/cpu.cfs_quota_us", "100000");
  add("cpu/cpu.cfs_period_us", "50000");
  add("memory/memory.limit_in_bytes", "1073741824");
  CHECK(limits().processors == 2);
  CHECK(limits().memoryBytes == kGB);
  add("memory/memory.stat", "cache 1\nhierarchical_memory_limit 536870912\nhierarchical_memsw_limit 2");
  CHECK(limits().memoryBytes == 512 * kMB);
}

TEST_CASE_FIXTURE(MockCgroups, "each controller is found in the version that has it") {
  add("cgroup", "4:memory:/old\n0::/new");
  mount("/", "unified");
  mount("/", "memory", "memory");
  add("memory/old/memory.limit_in_bytes", "1073741824");
  add("unified/new/memory.max", "4096");
  add("unified/new/cpu.max", "400000 100000");
  CHECK(limits().memoryBytes == kGB);
  CHECK(limits().processors == 4);
}

TEST_CASE_FIXTURE(MockCgroups, "of several mounts, the one that shows the group and most ancestors counts") {
  add("cgroup", "0::/pod/app");
  mount("/po", "other");
  add("other/memory.max", "4096");
  mount("/", "covered");
  mount("/pod/app", "own");
  add("own/memory.max", "1073741824");
  CHECK(limits().memoryBytes == kGB);
  mount("/pod", "wide");
  add("wide/app/memory.max", "1073741824");
  add("wide/memory.max", "536870912");
  CHECK(limits().memoryBytes == 512 * kMB);
}

TEST_CASE_FIXTURE(MockCgroups, "a group outside the namespace leads to no folder outside the mount") {
  add("cgroup", "0::/../other");
  mount("/", "fs");
  add("fs/memory.max", "1073741824");
  add("other/memory.max", "4096");
  CHECK(limits().memoryBytes == kGB);
}

TEST_CASE_FIXTURE(MockCgroups, "what is missing or damaged is no limit") {
  CHECK(limits().memoryBytes == CgroupLimits::kNone);
  add("cgroup", "0::/");
  add("mountinfo", " - cgroup2 ");
  CHECK(limits().processors == CgroupLimits::kNone);
  mount("/", "fs");
  add("fs/memory.max", "99999999999999999999999");
  add("fs/cpu.max", "100000 0");
  CHECK(limits().memoryBytes == CgroupLimits::kNone);
  CHECK(limits().processors == CgroupLimits::kNone);
}

}  // namespace
}  // namespace demi
