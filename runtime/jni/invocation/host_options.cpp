#include "runtime/jni/invocation/host_options.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <span>

#include "core/base/descriptors.h"
#include "core/base/split.h"
#include "runtime/options/option_files.h"
#include "runtime/options/vm_options.h"

namespace demi {
namespace {

std::span<const JavaVMOption> givenOptions(const JavaVMInitArgs& arguments) {
  return {arguments.options, static_cast<size_t>(std::max(arguments.nOptions, 0))};
}

bool isUnrecognizedOption(const std::string& option) {
  try {
    parseVmOptions({&option, 1});
    return false;
  } catch (const BadOption& error) {
    return std::string_view(error.what()).starts_with("Unrecognized");
  }
}

// A set-user-ID host takes no options from the environment.
void appendOptionsIn(const char* variable, std::vector<std::string>& options) {
  const char* value = secure_getenv(variable);
  if (value == nullptr) return;
  writeAndFlush(stderr, fmt::format("Picked up {}: {}\n", variable, value));
  try {
    std::ranges::move(splitOptionWords(value, false), std::back_inserter(options));
  } catch (const BadOption& error) {
    throw BadOption(fmt::format("{}: {}", variable, error.what()));
  }
}

}  // namespace

JniHooks hooksIn(const JavaVMInitArgs& arguments) {
  JniHooks hooks;
  for (const JavaVMOption& option : givenOptions(arguments)) {
    const std::string_view name = option.optionString != nullptr ? option.optionString : "";
    if (name == "vfprintf") hooks.onPrint = reinterpret_cast<decltype(hooks.onPrint)>(option.extraInfo);
    if (name == "exit") hooks.onExit = reinterpret_cast<decltype(hooks.onExit)>(option.extraInfo);
    if (name == "abort") hooks.onAbort = reinterpret_cast<decltype(hooks.onAbort)>(option.extraInfo);
  }
  return hooks;
}

std::vector<std::string> collectHostOptions(const JavaVMInitArgs& arguments) {
  std::vector<std::string> options;
  if (const char* classPath = std::getenv("CLASSPATH"))
    options.push_back(fmt::format("-Djava.class.path={}", classPath));
  appendOptionsIn("JAVA_TOOL_OPTIONS", options);
  for (const JavaVMOption& option : givenOptions(arguments)) {
    if (option.optionString == nullptr) throw BadOption("An option is NULL");
    const std::string text = option.optionString;
    if (isOneOf(text, "vfprintf exit abort")) continue;
    if (arguments.ignoreUnrecognized == JNI_FALSE || !isUnrecognizedOption(text)) options.push_back(text);
  }
  appendOptionsIn("_JAVA_OPTIONS", options);
  return options;
}

}  // namespace demi
