#include "runtime/launcher/command_line.h"

#include <doctest/doctest.h>

#include "runtime/launcher/argument_text.h"
#include "runtime/launcher/process_environment.h"
#include "runtime/options/vm_options.h"

namespace demi {
namespace {

using Words = std::vector<std::string>;

struct ParsedCommand : Command {
  VmOptions vm = parseVmOptions(vmOptions);
};

struct FakeEnvironment : Environment {
  std::string program = "/usr/bin/demi";
  std::map<std::string, std::string> variables;
  std::map<std::string, std::string> files;

  std::string executable() const override { return program; }
  std::optional<std::string> variable(const std::string& name) const override {
    return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
  }
  bool exists(const std::string& path) const override { return files.contains(path); }
  std::expected<std::string, std::string> read(const std::string& path) const override {
    if (!exists(path)) return std::unexpected("missing");
    return files.at(path);
  }
  Words list(const std::string& folder) const override {
    return folder == "lib/" ? Words{"b.JAR", "notes.txt", "a.jar"} : Words{};
  }

  ParsedCommand parse(std::string_view line) const {
    return {parseCommandLine(splitArgumentFile(line), *this)};
  }
  Flags flagsOf(std::string_view line) const { return parse(line).vm.config.flags; }
  std::string property(std::string_view line, const std::string& name) const {
    return parse(line).vm.config.properties.at(name);
  }
  std::string refusal(std::string_view line) const {
    try {
      parse(line);
      return "accepted";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }
  LogLevel logged(std::string_view line, LogTag tag) const {
    return parse(line).vm.logging.outputs().back().levels[std::to_underlying(tag)];
  }
};

TEST_CASE("sizes take suffixes and never overflow") {
  CHECK(parseSize("0") == 0);
  CHECK(parseSize("3k") == 3 << 10);
  CHECK(parseSize("0x10M") == 16 << 20);
  CHECK(parseSize("2T") == int64_t{2} << 40);
  CHECK(parseSize("9223372036854775807") == INT64_MAX);
  for (const char* bad :
       {"", "k", "0x", "-1", "+1", "1kb", "1.5g", " 1", "1q", "9223372036854775808", "8388608t"}) {
    CHECK_MESSAGE(!parseSize(bad), bad);
  }
}

TEST_CASE("every flag accepts its default and both ends of its range") {
  for (const FlagInfo& flag : allFlags()) {
    if (flag.type != FlagType::Int && flag.type != FlagType::Size) continue;
    Flags flags;
    flags.UnlockDiagnosticVMOptions = true;
    for (const std::string& value :
         {flag.valueIn(flags), std::to_string(flag.minimum), std::to_string(flag.maximum)}) {
      applyFlagSetting(flags, fmt::format("{}={}", flag.name, value));
      CHECK(flag.valueIn(flags) == value);
    }
    CHECK_THROWS_AS(applyFlagSetting(flags, fmt::format("{}={}", flag.name, flag.minimum - 1)), BadOption);
    CHECK_THROWS_AS(applyFlagSetting(flags, fmt::format("{}={}", flag.name, flag.maximum + uint64_t{1})),
                    BadOption);
  }
}

TEST_CASE_FIXTURE(FakeEnvironment, "options set flags, and the last one wins") {
  const Flags flags = flagsOf(
      "-Xmx1g -Xmx64m -Xmn8m -Xss513k -Xint -Xbatch -XX:+PrintCodeCache -XX:CompileThresholdScaling=.5 "
      "-XX:CompileCommand=a -XX:CompileCommand=b=c");
  CHECK(flags.MaxHeapSize == 64 * kMB);
  CHECK((flags.NewSize == 8 * kMB && flags.MaxNewSize == 8 * kMB));
  CHECK(flags.ThreadStackSize == 513);
  CHECK((!flags.UseCompiler && !flags.BackgroundCompilation && flags.PrintCodeCache));
  CHECK(flags.CompileThresholdScaling == 0.5);
  CHECK(flags.CompileCommand == "a\nb=c");
  CHECK(flagsOf("-XX:+UnlockDiagnosticVMOptions -XX:+Verbose").Verbose);
  CHECK(flagsOf("-Xmx100g").MaxHeapSize == 32 * kGB);
  CHECK(parse("-XX:+UseZGC -server -XX:G1HeapRegionSize=1m -Xshare:auto").vm.warnings.size() == 2);
  CHECK(parse("-XX:+Unheard -Xunheard -XX:+IgnoreUnrecognizedVMOptions").vm.warnings.empty());
}

TEST_CASE_FIXTURE(FakeEnvironment, "a refusal names the cause") {
  files["wide"] = std::string("-\0c\0p\0", 6);
  const auto cases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"-XX:+PrintCompilatio",
       "Unrecognized VM option 'PrintCompilatio'\nDid you mean '(+/-)PrintCompilation'?"},
      {"-XX:maxheapsize=1g", "Unrecognized VM option 'maxheapsize=1g'\nDid you mean 'MaxHeapSize=<value>'?"},
      {"-XX:+Unheard", "Unrecognized VM option 'Unheard'"},
      {"-XX:", "Unrecognized VM option ''"},
      {"-XX:Inline=true", "Missing +/- setting for VM option 'Inline=true'"},
      {"-XX:+Inline=true", "Improperly specified VM option 'Inline=true'"},
      {"-XX:+NewSize", "Unexpected +/- setting in VM option 'NewSize'"},
      {"-XX:NewSize", "Improperly specified VM option 'NewSize'"},
      {"-XX:CompileThresholdScaling=nan", "Improperly specified VM option 'CompileThresholdScaling=nan'"},
      {"-XX:+IgnoreUnrecognizedVMOptions -XX:NewSize=x", "Improperly specified VM option 'NewSize=x'"},
      {"-Xmx", "Invalid maximum heap size: -Xmx"},
      {"-Xss1k", "The Java thread stack size specified is too small. Specify at least 136k"},
      {"-eaa", "Unrecognized option: -eaa"},
      {"-javaagent:a.jar", "Demi does not support agents: -javaagent:a.jar"},
      {"-cp", "Error: -cp requires class path specification"},
      {"--add-opens -ea", "Error: --add-opens requires modules to be specified"},
      {"--module=", "Error: --module requires module name"},
      {"--source 17 -jar a.jar", "Error: option -jar is not allowed with --source"},
      {"@none", "Error: could not open `none': missing"},
      {"@wide", "Error: `wide' is not UTF-8 text: it has zero bytes"},
      {"-Xlog:gc=loud",
       "Invalid level 'loud' in log selection.\nInvalid -Xlog option '-Xlog:gc=loud', see -Xlog:help."},
  });
  for (const auto& [line, message] : cases) CHECK(refusal(line) == std::string(message));
  CHECK(refusal("-XX:+Verbose -XX:+UnlockDiagnosticVMOptions").contains("must precede 'Verbose'"));
}

TEST_CASE_FIXTURE(FakeEnvironment, "what follows the program is its own") {
  files = {{"A.java", ""}, {"A.j", ""}, {"A.J", ""}};
  const ParsedCommand command = parse("-Da=b=c Main -version @file ''");
  CHECK(command.target == "Main");
  CHECK(command.arguments == Words{"-version", "@file", ""});
  CHECK(command.vm.config.properties.at("a") == "b=c");
  CHECK(command.vm.config.options == Words{"-Da=b=c"});
  CHECK(parse("A.java").action == Command::Action::RunSource);
  CHECK(parse("B.java").action == Command::Action::RunClass);
  CHECK(parse("--source 11 script").action == Command::Action::RunSource);
  CHECK(parse("A.j").action == Command::Action::RunAssembly);
  CHECK(parse("A.J").action == Command::Action::RunAssembly);
  CHECK(parse("-jar -Xint a.jar x").target == "a.jar");
  CHECK(parse("-p mods -m a/b.C -Xint").arguments == Words{"-Xint"});
  CHECK(property("--module=a/b.C", "jdk.module.main") == "a");
  CHECK(property("--add-opens a/b=c --add-opens=d/e=f", "jdk.module.addopens.1") == "d/e=f");
}

TEST_CASE_FIXTURE(FakeEnvironment, "the class path") {
  const std::string name = "java.class.path";
  CHECK(property("Main", name) == ".");
  CHECK(property("-m app", name).empty());
  variables["CLASSPATH"] = "lib/*";
  CHECK(property("Main", name) == "lib/a.jar:lib/b.JAR");
  CHECK(property("-cp first --class-path=:lib/*:none/*:lib/*.jar: Main", name) ==
        ":lib/a.jar:lib/b.JAR:none/*:lib/*.jar:");
  CHECK(property("-cp first -Djava.class.path=second Main", name) == "second");
  CHECK(property("-cp first -jar a.jar", name) == "a.jar");
}

TEST_CASE_FIXTURE(FakeEnvironment, "argument files") {
  CHECK(splitArgumentFile("a\tb\r\n# no\r\n c#no\nd") == Words{"a", "b", "c", "d"});
  CHECK(splitArgumentFile(R"(a"b c"'#"' "" c:\dir "\t\\\q")") == Words{"ab c#\"", "", "c:\\dir", "\t\\q"});
  CHECK(splitArgumentFile("\"one\\\r\n   two\" 'open\nnext \"\\") == Words{"onetwo", "open", "next", ""});
  files = {{"options", "\xef\xbb\xbf-Xint\n-cp"}, {"rest", "path Main @options"}, {"empty", ""}};
  const ParsedCommand command = parse("@options @empty @rest last");
  CHECK(!command.vm.config.flags.UseCompiler);
  CHECK(command.vm.config.properties.at("java.class.path") == "path");
  CHECK(command.arguments == Words{"@options", "last"});
  CHECK(parse("@@rest").target == "@rest");
  CHECK(parse("--disable-@files @rest").target == "@rest");
}

TEST_CASE_FIXTURE(FakeEnvironment, "options from the environment") {
  variables = {{"JAVA_TOOL_OPTIONS", "-Da=1 -Db=1 -Dc=1 -Dd='x y'"}, {"JDK_JAVA_OPTIONS", "-Db=2 -Dc=2"}};
  const auto properties = parse("-Dc=3 Main").vm.config.properties;
  CHECK(properties.at("a") + properties.at("b") + properties.at("c") + properties.at("d") == "123x y");
  variables = {{"JDK_JAVA_OPTIONS", "Main"}};
  CHECK(refusal("") ==
        "NOTE: Picked up JDK_JAVA_OPTIONS: Main\nError: Cannot specify main class in environment variable "
        "JDK_JAVA_OPTIONS");
  variables = {{"JDK_JAVA_OPTIONS", "-version"}};
  CHECK(refusal("").contains("Option -version is not allowed"));
  variables = {{"JAVA_TOOL_OPTIONS", "-Da='b"}};
  CHECK(refusal("").contains("Unmatched quote"));
}

TEST_CASE_FIXTURE(FakeEnvironment, "log selections") {
  CHECK(logged("-Xlog:gc", LogTag::Gc) == LogLevel::Info);
  CHECK(logged("-Xlog:gc", LogTag::GcAge) == LogLevel::Warning);
  CHECK(logged("-Xlog:AGE+gc=Debug", LogTag::GcAge) == LogLevel::Debug);
  CHECK(logged("-Xlog:gc*=debug", LogTag::GcCopy) == LogLevel::Debug);
  CHECK(logged("-Xlog:gc*=debug,gc+copy=off", LogTag::GcCopy) == LogLevel::Off);
  CHECK(logged("-Xlog:gc:file.log", LogTag::ClassLoad) == LogLevel::Off);
  CHECK(logged("-Xlog", LogTag::Safepoint) == LogLevel::Info);
  CHECK(logged("-verbose:class", LogTag::ClassLoad) == LogLevel::Info);
  CHECK(parse("-Xlog:gc -Xlog:disable").vm.logging.outputs().empty());
  CHECK(parse("-Xlog:gc+class,metaspace*").vm.warnings.size() == 2);
  const LogOutputOptions file = parse(R"('-Xlog:gc:file="a:b":tags,u,uptime')").vm.logging.outputs().back();
  CHECK(file.name == "file=a:b");
  CHECK(file.decorators == std::vector{LogDecorator::Uptime, LogDecorator::Tags});
  for (const char* bad :
       {"-Xlog:gcc", "-Xlog:gc+", "-Xlog:gc+gc", "-Xlog:gc,", "-Xlog:gc::colour", "-Xlog:gc:f::size=1"}) {
    CHECK_MESSAGE(refusal(bad).contains("Invalid -Xlog option"), bad);
  }
}

}  // namespace
}  // namespace demi
