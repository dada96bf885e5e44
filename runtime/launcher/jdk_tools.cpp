#include "runtime/launcher/jdk_tools.h"

#include <algorithm>
#include <array>

namespace demi {
namespace {

constexpr std::string_view kAttaches =
    "it attaches to a running VM, which Demi does not allow. `kill -QUIT PID` prints a VM's threads";
constexpr std::string_view kReadsCounters = "it reads the counters that HotSpot publishes, and Demi has none";

constexpr auto kJdkTools = std::to_array<JdkTool>({
    {.name = "jar", .main = "jdk.jartool/sun.tools.jar.Main"},
    {.name = "jarsigner", .main = "jdk.jartool/sun.security.tools.jarsigner.Main"},
    {.name = "java"},
    {.name = "javac",
     .main = "jdk.compiler/com.sun.tools.javac.Main",
     .expandsWildcards = true,
     .needsDefaultModules = true},
    {.name = "javadoc",
     .main = "jdk.javadoc/jdk.javadoc.internal.tool.Main",
     .expandsWildcards = true,
     .needsDefaultModules = true},
    {.name = "javap", .main = "jdk.jdeps/com.sun.tools.javap.Main", .expandsWildcards = true},
    {.name = "jdb", .main = "jdk.jdi/com.sun.tools.example.debug.tty.TTY"},
    {.name = "jdeprscan", .main = "jdk.jdeps/com.sun.tools.jdeprscan.Main", .expandsWildcards = true},
    {.name = "jdeps", .main = "jdk.jdeps/com.sun.tools.jdeps.Main", .expandsWildcards = true},
    {.name = "jimage", .main = "jdk.jlink/jdk.tools.jimage.Main"},
    {.name = "jlink",
     .main = "jdk.jlink/jdk.tools.jlink.internal.Main",
     .expandsWildcards = true,
     .needsDefaultModules = true},
    {.name = "jmod", .main = "jdk.jlink/jdk.tools.jmod.Main", .expandsWildcards = true},
    {.name = "jnativescan", .main = "jdk.jdeps/com.sun.tools.jnativescan.Main", .expandsWildcards = true},
    {.name = "jpackage", .main = "jdk.jpackage/jdk.jpackage.main.Main"},
    {.name = "jrunscript",
     .main = "java.scripting/com.sun.tools.script.shell.Main",
     .needsDefaultModules = true},
    {.name = "jshell",
     .main = "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider",
     .expandsWildcards = true},
    {.name = "jwebserver", .main = "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"},
    {.name = "keytool", .main = "java.base/sun.security.tools.keytool.Main"},
    {.name = "rmiregistry", .main = "java.rmi/sun.rmi.registry.RegistryImpl"},
    {.name = "serialver", .main = "jdk.compiler/sun.tools.serialver.SerialVer", .expandsWildcards = true},
    {.name = "jcmd", .whyNotOnDemi = kAttaches},
    {.name = "jconsole", .whyNotOnDemi = "it needs a window"},
    {.name = "jfr", .whyNotOnDemi = "it needs the flight recorder of HotSpot, even to read a recording"},
    {.name = "jhsdb", .whyNotOnDemi = "it reads the memory of HotSpot"},
    {.name = "jinfo", .whyNotOnDemi = kAttaches},
    {.name = "jmap", .whyNotOnDemi = kAttaches},
    {.name = "jps", .whyNotOnDemi = kReadsCounters},
    {.name = "jstack", .whyNotOnDemi = kAttaches},
    {.name = "jstat", .whyNotOnDemi = kReadsCounters},
    {.name = "jstatd", .whyNotOnDemi = kReadsCounters},
});

}  // namespace

const JdkTool* findJdkTool(std::string_view name) {
  const auto* found = std::ranges::find(kJdkTools, name, &JdkTool::name);
  return found != kJdkTools.end() ? found : nullptr;
}

}  // namespace demi
