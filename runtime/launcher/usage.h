#pragma once

#include <string_view>

namespace demi {

inline constexpr std::string_view kUsage = R"(Usage: demi [options] MainClass [arguments]
       demi [options] -jar program.jar [arguments]
       demi [options] -m module[/MainClass] [arguments]
       demi [options] Program.java [arguments]     compiles it first
       demi [options] Program.j [arguments]        assembles it first
       demi --make-jdk FOLDER                      makes a JAVA_HOME in which everything runs on Demi

Finding classes:
  -cp, -classpath, --class-path PATH
                          folders and jars, separated by colons; dir/* is every jar in dir
  -p, --module-path PATH  folders of modules, separated by colons
  --add-modules LIST      more modules to resolve
  --add-opens, --add-exports MODULE/PACKAGE=TARGET
                          let a module, or ALL-UNNAMED, into a package
  --patch-module MODULE=PATH
                          folders and jars that replace or add to a module's contents
  -Xbootclasspath/a:PATH  folders and jars for the boot loader, after the JDK's classes
  -XX:JavaHome=PATH       the JDK 17, 21 or 25 to run on, if not JAVA_HOME or the one found at build time

Running:
  -Dname=value            set a system property
  -ea, -da [:class | :package...]
                          enable or disable assertions; -esa and -dsa are for the JDK's
  -Xmx, -Xms, -Xmn SIZE   largest heap, first heap and young generation, as in -Xmx512m
  -Xss SIZE               stack of each thread
  -Xint                   only interpret
  -Xbatch                 wait for each compilation
  -XX:+Flag, -XX:-Flag, -XX:Flag=value
                          set a flag; -XX:+PrintFlagsFinal -version lists them
  --source VERSION        compile the file for that version of Java, whatever its name
  --enable-preview        let classes use the preview features of the JDK's release
  --enable-native-access LIST
                          let modules, or ALL-UNNAMED, use native code without a warning
  --illegal-native-access=allow|warn|deny, --sun-misc-unsafe-memory-access=allow|warn|debug|deny
                          what becomes of other native code, and of uses of sun.misc.Unsafe (JDK 25)
  --finalization=disabled never run finalizers (JDK 21 and 25)
  --dry-run               load the main class, but do not run it
  @file                   take more arguments from a file

Looking inside:
  -Xlog:SELECTION         log, as in -Xlog:gc; -Xlog:help has the rest
  -XX:+PrintCompilation   print each compilation and invalidation
  -XX:+PrintCodeCache     print the code cache at exit
  -XshowSettings, --list-modules, --describe-module NAME, --show-module-resolution
  --validate-modules      check the module path for damage and conflicts, and run nothing
  -version, --version     print the version; -showversion then goes on
  -h, --help              print this
)";

}  // namespace demi
