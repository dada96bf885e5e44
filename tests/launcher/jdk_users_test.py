"""Debian's Maven and JPype, and the JDK's JShell, in a folder that `demi --make-jdk` has made."""

import re
import socket
import struct
import subprocess
from pathlib import Path
from textwrap import dedent

from harness.jdks import current_jdk
from harness.launcher import SECONDS
from harness.made_jdk import IDENTITY, MadeJdkTest

REPOSITORY = Path("/usr/share/maven-repo")

POM = """
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId> <artifactId>example</artifactId> <version>1</version>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency> <groupId>junit</groupId> <artifactId>junit</artifactId> <version>4.x</version> </dependency>
  </dependencies>
  <build> <plugins> {} </plugins> </build>
</project>"""

JUNIT_TEST = f"""
public class WhoTest {{
  @org.junit.Test public void tells() throws Exception {{
    String text = {IDENTITY} + "\\n" + System.getProperty("sun.java.command");
    java.nio.file.Files.writeString(java.nio.file.Path.of("forked"), text);
  }}
}}"""

JSHELL_CLIENT = """
import java.util.concurrent.*;
import jdk.jshell.*;

public class Client {
  static String value(JShell shell, String snippet) { return shell.eval(snippet).get(0).value(); }

  // The snippet says when it has begun.
  static void stop(JShell shell, Semaphore begun, String snippet) throws Exception {
    var stopped = CompletableFuture.runAsync(() -> { begun.acquireUninterruptibly(); shell.stop(); });
    shell.eval("{ System.out.write('!'); System.out.flush(); " + snippet + " }");
    stopped.get();
  }

  public static void main(String[] a) throws Exception {
    var begun = new Semaphore(0);
    var output = new java.io.OutputStream() { public void write(int letter) { begun.release(); } };
    try (JShell shell = JShell.builder().out(new java.io.PrintStream(output)).build()) {
      var ended = new CountDownLatch(1);
      shell.onShutdown(same -> ended.countDown());
      System.out.println(value(shell, "System.getProperty(\\"java.vm.name\\")"));
      System.out.println(!value(shell, "ProcessHandle.current().pid()").equals("" + ProcessHandle.current().pid()));
      shell.eval("int kept = 7;");
      stop(shell, begun, "Thread.sleep(Long.MAX_VALUE);");
      System.out.println(value(shell, "kept"));
      stop(shell, begun, "while (!Thread.currentThread().isInterrupted()) {}");
      System.out.println(value(shell, "Thread.interrupted()"));
      stop(shell, begun, "for (;;) {}");
      ended.await();
      System.out.println("ended");
    }
  }
}"""

PYTHON = """
import jpype, jpype.imports, threading
jpype.startJVM("--enable-native-access=ALL-UNNAMED", classpath=["/usr/share/java/org.jpype.jar"])
from java.lang import Integer, NumberFormatException, ProcessBuilder, System, Thread
from java.util import ArrayList
home = str(System.getProperty("java.home"))
print(System.getProperty("java.vm.name"), "in", home)
words = ArrayList(["a", "b"])
words.replaceAll(lambda word: word.toUpperCase())
for thread in [Thread(lambda: words.add("java")), threading.Thread(target=lambda: words.add("python"))]:
    thread.start()
    thread.join()
print(words)
try:
    Integer.parseInt("x")
except NumberFormatException as error:
    print(error.getMessage())
child = ProcessBuilder(home + "/bin/java", "--version").start()
print(bytes(child.getInputStream().readAllBytes()).decode().splitlines()[2].split()[0])
"""


class Users(MadeJdkTest):
    def test_maven_with_forked_tests(self) -> None:
        self.skip_if_sanitized("it would take minutes")
        plugins = ""
        for name in ["maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin"]:
            # The other versions are aliases, which have no jar.
            jar = next((REPOSITORY / "org/apache/maven/plugins" / name).glob("*/*.jar"))
            plugins += f"<plugin> <artifactId>{name}</artifactId> <version>{jar.parent.name}</version> </plugin>"
        self.write("pom.xml", POM.format(plugins))
        self.write("src/test/java/WhoTest.java", JUNIT_TEST)
        options = ("--offline", "--batch-mode", "--show-version", f"-Dmaven.repo.local={REPOSITORY}")
        result = self.run_command("mvn", *options, "test", env={"JAVA_HOME": str(self.jdk)})
        self.assertEqual(result.status, 0, result.stdout + result.stderr)
        self.assertIn("Tests run: 1, Failures: 0, Errors: 0", result.stdout)
        self.assertIn(f"runtime: {self.jdk}\n", result.stdout)
        self.assertRegex((self.folder / "forked").read_text(), f"^{re.escape(self.identity)}\n.*surefirebooter")

    def test_jshell(self) -> None:
        self.skip_if_sanitized("JShell gives its second VM only seconds to start")
        script = f"""
            int twice(int n) {{ return n; }}
            int kept = 21;
            int twice(int n) {{ return 2 * n; }}
            System.out.println(twice(kept) + " " + {IDENTITY});
            System.exit(1);
            System.out.println("again " + {IDENTITY});
            /exit 7
        """
        (self.folder / ".java/.userPrefs").mkdir(parents=True)
        result = self.tool("jshell", f"-J-Duser.home={self.folder}", "-J--show-version", "-s", stdin=dedent(script))
        self.assertEqual((result.status, result.stderr), (7, ""))
        identity = re.escape(self.identity)
        self.assertRegex(result.stdout, rf"(?s)\nDemi .*42 {identity}\n.*engine terminated.*again {identity}\n")

    def test_jshell_api(self) -> None:
        self.skip_if_sanitized("JShell gives its second VM only seconds to start")
        self.compile("Client", JSHELL_CLIENT)
        self.assertEqual(self.output(self.tool("java", "Client")).split(), ['"Demi"', "true", "7", "false", "ended"])

    def test_a_packet_shorter_than_its_header_ends_the_link_to_jshell(self) -> None:
        debugger, snippets = (self.enterContext(socket.create_server(("127.0.0.1", 0))) for _ in range(2))
        agent = f"-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:{debugger.getsockname()[1]}"
        main = ["jdk.jshell.execution.RemoteExecutionControl", str(snippets.getsockname()[1])]
        vm = self.enterContext(subprocess.Popen([str(self.jdk / "bin/java"), agent, *main]))
        self.addCleanup(vm.kill)
        debugger.settimeout(SECONDS)
        link = self.enterContext(debugger.accept()[0])
        link.settimeout(SECONDS)
        header = struct.Struct(">IIBH")
        link.sendall(b"JDWP-Handshake" + header.pack(14, 1, 0, 0x7F7F) + b"abc" + header.pack(10, 2, 0, 0x0107))
        not_implemented = header.pack(11, 1, 0x80, 99)
        self.assertEqual(self.enterContext(link.makefile("rb")).read(), b"JDWP-Handshake" + not_implemented)
        self.assertIsNone(vm.poll())

    def test_other_programs_get_no_debugger(self) -> None:
        result = self.tool("java", "-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:1", "Main")
        self.assertRegex(result.stderr, "-agentlib:jdwp.*agents|agents.*-agentlib:jdwp")

    def test_jpype(self) -> None:
        self.skip_if_sanitized("a sanitized library needs a sanitized host")
        if self.run_command("/usr/bin/python3", "-c", PYTHON, env={"JAVA_HOME": str(current_jdk().home)}).status != 0:
            self.skipTest("this JPype does not work with this Python, even on HotSpot")
        result = self.run_command("/usr/bin/python3", "-c", PYTHON, env={"JAVA_HOME": str(self.jdk)})
        expected = [self.identity, "[A, B, java, python]", 'For input string: "x"', "Demi"]
        self.assertEqual(self.output(result).splitlines(), expected)
