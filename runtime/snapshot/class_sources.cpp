#include "runtime/snapshot/class_sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <system_error>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/classfile/modified_utf8.h"
#include "runtime/loader/class_registry.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"

namespace demi {
namespace {

std::string withoutEscapes(std::string_view path) {
  std::string plain;
  for (size_t i = 0; i < path.size(); ++i) {
    uint8_t byte = path[i];
    const std::string_view digits = path.substr(i + 1, 2);
    if (byte == '%' && std::from_chars(digits.begin(), digits.end(), byte, 16).ec == std::errc()) i += 2;
    plain.push_back(static_cast<char>(byte));
  }
  return plain;
}

// Empty unless it is a file or a folder. A folder's ends in a slash.
std::string codeSourceOf(JavaThread& thread, const Class& type) {
  const auto domain = mirrorOf(thread, type).get<Handle>(thread.vm.jdk().protectionDomainOffset());
  const Handle source = domain ? getField(domain, jdk::kProtectionDomainSource) : Handle();
  const Handle url = source ? getField(source, jdk::kCodeSourceLocation) : Handle();
  const Handle path = url ? getField(url, jdk::kUrlPath) : Handle();
  return path && toUtf8(thread, getField(url, jdk::kUrlProtocol)) == "file"
             ? withoutEscapes(toUtf8(thread, path))
             : "";
}

// A loader may have transformed the file, so its contents count only if it was written in this run.
void requireAsLoaded(const Vm& vm, const Class& type, const StampedFile& file) try {
  // Files get their times from a clock that lags by up to a tick.
  constexpr int64_t kLongestTick = 20 * kNanosPerMilli;
  const int64_t startedAt = wallClockNanos() - vm.log().uptimeNanos() - kLongestTick;
  const std::pair start(startedAt / kNanosPerSecond, startedAt % kNanosPerSecond);
  if (std::pair(file.stamp.seconds, file.stamp.nanos) > start &&
      !std::ranges::equal(MappedFile(file.path).bytes(), type.file))
    throw SnapshotError(fmt::format("{} has changed since it was loaded", file.path));
} catch (const std::system_error& error) {
  throw SnapshotError(error.what());
}

}  // namespace

std::vector<StampedFile> stampClassSources(JavaThread& thread) {
  std::multimap<std::string, const Class*> classesBySource;
  thread.vm.classes().visitGroups([&](const ClassGroup& group) {
    for (const Class* type : group.classes) {
      if (!type->isTrusted && !type->isHidden && !type->file.empty())
        classesBySource.emplace(codeSourceOf(thread, *type), type);
    }
  });
  std::vector<StampedFile> files;
  for (const auto& [source, type] : classesBySource) {
    const bool isFolder = source.ends_with('/');
    std::string path = isFolder ? source + toUtf8(type->name) + ".class" : source;
    if (!files.empty() && files.back().path == path) continue;
    const std::optional stamp = FileStamp::of(path);
    if (!stamp) continue;
    files.push_back({.path = std::move(path), .stamp = *stamp, .mayGo = !isFolder});
    if (isFolder) requireAsLoaded(thread.vm, *type, files.back());
  }
  return files;
}

}  // namespace demi
