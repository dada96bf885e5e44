import sys

from harness.launcher import LauncherTest
from harness.process import ROOT


class ThreadStartCheck(LauncherTest):
    def places(self, files: dict[str, str]) -> list[str]:
        for path, text in files.items():
            self.write(path, text)
        result = self.run_command(sys.executable, str(ROOT / "tools" / "check_thread_starts.py"), ".")
        found = [line.partition(": ")[0] for line in result.stdout.splitlines() if " starts a thread" in line]
        self.assertEqual(result.status, 1 if found else 0, result.stderr)
        return found

    def test_each_way_to_start_a_thread_is_found(self) -> None:
        self.assertEqual(self.places({"gc/a.cpp": "\npthread_create(&thread, nullptr, run, this);\n",
                                      "runtime/api/b.h": "std::jthread helper_;\nauto done = std::async(run);\n"}),
                         ["gc/a.cpp:2", "runtime/api/b.h:1", "runtime/api/b.h:2"])

    def test_the_wrapper_the_launcher_and_comments_are_exempt(self) -> None:
        self.assertEqual(self.places({"core/base/os_thread.cpp": "pthread_create();\n",
                                      "runtime/launcher/main.cpp": "pthread_create();\n",
                                      "gc/a.cpp": "std::this_thread::yield();  // not a std::thread\n"}), [])
