#include "runtime/options/log_options.h"

#include <algorithm>
#include <cctype>

#include "core/base/flag_table.h"
#include "core/base/split.h"

namespace demi {
namespace {

// By LogDecorator, each with its abbreviation.
constexpr auto kDecoratorNames = std::to_array<std::string_view>(
    {"time t", "utctime utc", "uptime u", "timemillis tm", "uptimemillis um", "timenanos tn",
     "uptimenanos un", "hostname hn", "pid p", "tid ti", "level l", "tags tg"});

// Tags that command lines written for HotSpot select. Here they match nothing, which is worth only a warning.
constexpr std::string_view kForeignLogTags =
    "add alloc annotation aot arguments array attach barrier biasedlocking blocks bot breakpoint bytecode "
    "cause census classhisto cleanup compaction compilation condy constantpool constraints container "
    "continuations coops cpu cset data datacreation dcmd decoder defaultmethods dependencies director "
    "dump dynamic ergo event exit fastlock finalizer fingerprint free freelist handshake hashtables "
    "heapdump humongous ihop iklass indy inlinecache install interpreter itables jfr jmethod jni jvmci "
    "jvmti lambda library link liveness loader logging malloc map mark marking membername memops metadata "
    "metaspace methodcomparator methodhandles methodtrace mirror mmu module monitorinflation "
    "monitormismatch monitortable native nestmates nmethod nmt normalize numa objecttagging obsolete "
    "oldobject oom oopmap oops oopstorage os owner page pagesize parser patch path perf periodic phases "
    "plab placeholders preempt preorder preview promotion protectiondomain ptrqueue purge record redefine "
    "refine region reloc remset resolve sampling scavenge sealed setting smr stackbarrier stackmap "
    "stacktrace stackwalk start startup startuptime state stats streaming stringdedup stringtable stubs "
    "subclass survivor suspend sweep symboltable system table task thread throttle time timer tlab "
    "tracking training trimnative unmap unshareable update valuebasedclasses verification vmmutex "
    "vmoperation vmthread vtables vtablestubs workgang";

std::string lowerCased(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

bool tagSetHas(std::string_view tagSet, std::string_view tag) {
  const auto tags = splitAll(tagSet, ',');
  return std::ranges::find(tags, tag) != tags.end();
}

LogLevel parseLogLevel(std::string_view name) {
  const auto* level = std::ranges::find(kLogLevelNames, name);
  if (level == kLogLevelNames.end())
    throw BadOption(fmt::format("Invalid level '{}' in log selection.", name));
  return static_cast<LogLevel>(level - kLogLevelNames.begin());
}

std::vector<std::string_view> parseLogTags(std::string_view text) {
  std::vector<std::string_view> tags;
  for (const std::string_view tag : splitAll(text, '+')) {
    const auto hasTag = [&](std::string_view tagSet) { return tagSetHas(tagSet, tag); };
    if (std::ranges::none_of(kLogTagNames, hasTag) && !isOneOf(tag, kForeignLogTags)) {
      throw BadOption(fmt::format("Invalid tag '{}' in log selection.", tag));
    }
    if (std::ranges::find(tags, tag) != tags.end()) {
      throw BadOption(fmt::format("Log selection contains duplicates of tag {}.", tag));
    }
    tags.push_back(tag);
  }
  return tags;
}

// tag[+tag...][*][=level]. Returns whether it matched any tag set.
bool applyLogSelection(std::string_view selection, LogOutputOptions& output) {
  auto [tagText, levelText] = splitOnce(selection, '=');
  const LogLevel level = tagText == selection ? LogLevel::Info : parseLogLevel(levelText);
  if (tagText == "all" || tagText == "*") {
    output.levels.fill(level);
    return true;
  }
  const bool isWildcard = tagText.ends_with('*');
  const auto tags = parseLogTags(tagText.substr(0, tagText.size() - (isWildcard ? 1 : 0)));
  bool matched = false;
  for (size_t i = 0; i < kLogTagNames.size(); ++i) {
    const std::string_view tagSet = kLogTagNames[i];
    if (!std::ranges::all_of(tags, [&](std::string_view tag) { return tagSetHas(tagSet, tag); })) continue;
    if (!isWildcard && splitAll(tagSet, ',').size() != tags.size()) continue;
    output.levels[i] = level;
    matched = true;
  }
  return matched;
}

std::vector<LogDecorator> parseDecorators(std::string_view text) {
  if (text.empty()) return LogOutputOptions().decorators;
  std::vector<LogDecorator> decorators;
  if (text == "none") return decorators;
  for (const std::string_view name : splitAll(text, ',')) {
    const auto* found =
        std::ranges::find_if(kDecoratorNames, [&](std::string_view names) { return isOneOf(name, names); });
    if (found == kDecoratorNames.end()) throw BadOption(fmt::format("Invalid decorator '{}'.", name));
    const auto decorator = static_cast<LogDecorator>(found - kDecoratorNames.begin());
    const auto place = std::ranges::lower_bound(decorators, decorator);
    if (place == decorators.end() || *place != decorator) decorators.insert(place, decorator);
  }
  return decorators;
}

void applyOutputOptions(std::string_view text, LogRotation& rotation) {
  constexpr int64_t kMostLogFiles = 1000;
  if (text.empty()) return;
  for (const std::string_view option : splitAll(text, ',')) {
    const auto [name, value] = splitOnce(option, '=');
    const auto number = parseSize(value);
    if (!isOneOf(name, "filecount filesize") || !number)
      throw BadOption(fmt::format("Invalid option '{}' for log output.", option));
    if (name == "filecount" && *number > kMostLogFiles)
      throw BadOption(fmt::format("Invalid option: filecount must be in range [0, {}]", kMostLogFiles));
    (name == "filecount" ? rotation.fileCount : rotation.fileSize) = static_cast<size_t>(*number);
  }
}

// Takes the next field off `text`. Between double quotes a colon is part of it.
std::string takeLogField(std::string_view& text) {
  std::string field;
  bool isQuoted = false;
  while (!text.empty()) {
    const char next = text.front();
    text.remove_prefix(1);
    if (next == ':' && !isQuoted) break;
    if (next == '"') {
      isQuoted = !isQuoted;
    } else {
      field += next;
    }
  }
  if (isQuoted) throw BadOption("Missing terminating quote in -Xlog option.");
  return field;
}

}  // namespace

LogOptions::LogOptions() { outputNamed(LogOutputOptions::kStandardOutput).levels.fill(LogLevel::Warning); }

LogOutputOptions& LogOptions::outputNamed(std::string_view name) {
  std::string fullName(name.empty() ? LogOutputOptions::kStandardOutput : name);
  if (!isOneOf(fullName, "stdout stderr") && !name.starts_with("file=")) fullName.insert(0, "file=");
  const auto found = std::ranges::find(outputs_, fullName, &LogOutputOptions::name);
  return found != outputs_.end() ? *found : outputs_.emplace_back(LogOutputOptions{.name = fullName});
}

void LogOptions::apply(std::string_view text, std::vector<std::string>& warnings) {
  if (text == "async") return;
  if (text == "disable") {
    outputs_.clear();
    return;
  }
  const std::string selections = lowerCased(takeLogField(text));
  LogOutputOptions& output = outputNamed(takeLogField(text));
  output.decorators = parseDecorators(lowerCased(takeLogField(text)));
  applyOutputOptions(text, output.rotation);
  for (const std::string_view selection :
       splitAll(selections.empty() ? std::string_view("all") : selections, ',')) {
    if (!applyLogSelection(selection, output))
      warnings.push_back(fmt::format("No tag set matches selection: {}", selection));
  }
}

std::string logHelp() {
  std::string help =
      "-Xlog Usage: -Xlog[:[selections][:[output][:[decorators][:output-options]]]]\n"
      "A selection is tag[+tag...][*][=level], or all[=level]. With *, it also matches sets with more tags.\n"
      "The output is stdout, stderr or file=PATH, where %p stands for the process id and %t for the time.\n"
      "A file is rotated when a run starts and when it is full. Its options are filecount=5,filesize=20m.\n"
      "-Xlog:disable undoes the options before it, and turns warnings off.\n\nLevels:";
  for (const std::string_view level : kLogLevelNames) help += fmt::format(" {}", level);
  help += "\nDecorators: none";
  for (const std::string_view names : kDecoratorNames)
    help += fmt::format(" {}", splitOnce(names, ' ').first);
  help += "\nTag sets:";
  for (const std::string_view tagSet : kLogTagNames) {
    std::string selection(tagSet);
    std::ranges::replace(selection, ',', '+');
    help += ' ' + selection;
  }
  return help + '\n';
}

}  // namespace demi
