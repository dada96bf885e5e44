// The few natives of java.util.
#include <ctime>

#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "runtime/jdk/layouts.h"
#include "runtime/natives/native.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/os/system_info.h"

namespace demi {
namespace {

std::string configuredTimeZone() {
  if (const std::string_view zone = environmentVariable("TZ"); !zone.empty()) return std::string(zone);
  constexpr std::string_view kDatabase = "zoneinfo/";
  const std::string target = linkTarget("/etc/localtime");
  if (const size_t at = target.find(kDatabase); at != std::string::npos) {
    return target.substr(at + kDatabase.size());
  }
  const std::string file = readSystemFile("/etc/timezone");
  return file.substr(0, file.find('\n'));
}

Handle getSystemTimeZoneId(JavaThread& thread) {
  const std::string configured = configuredTimeZone();
  std::string_view zone = configured;
  for (const std::string_view prefix : {":", "posix/"}) {
    if (zone.starts_with(prefix)) zone.remove_prefix(prefix.size());
  }
  return zone.empty() ? Handle() : newStringFromUtf8(thread, zone);
}

// For a zone that Java does not know by name.
Handle getSystemGmtOffsetId(JavaThread& thread) {
  const time_t now = time(nullptr);
  tm local{};
  {
    const StandardNumbersGuard guard;
    localtime_r(&now, &local);
  }
  const int64_t minutes = (local.tm_gmtoff < 0 ? -local.tm_gmtoff : local.tm_gmtoff) / 60;
  if (minutes == 0) return newString(thread, "GMT");
  return newString(
      thread, fmt::format("GMT{}{:02}:{:02}", local.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60));
}

// These two do as their bytecode would, and note where the seed is from. A VM from a snapshot changes only
// those that the program has not chosen.
void makeSelfSeededRandom(JavaThread& thread, const Handle& random) {
  call(thread, jdk::kNewRandom, random, call(thread, jdk::kRandomUniquifier) ^ monotonicNanos());
  random.set(jdk::kIsSelfSeededOffset, true);
}

void setRandomSeed(JavaThread& /*thread*/, const Handle& random, int64_t seed) {
  // As the method's specification has it.
  constexpr int64_t kMultiplier = 0x5'deec'e66d;
  constexpr int64_t kMask = (int64_t{1} << 48) - 1;
  setField(getField(random, jdk::kRandomSeed), jdk::kAtomicLongValue, (seed ^ kMultiplier) & kMask);
  setField(random, jdk::kRandomHasGaussian, false);
  random.set(jdk::kIsSelfSeededOffset, false);
}

}  // namespace

DEMI_REPLACEMENTS(Random, "java/util/Random") = {
    {"<init>", "()V", kNative<makeSelfSeededRandom>},
    {"setSeed", "(J)V", kNative<setRandomSeed>},
};

DEMI_NATIVES(TimeZone, "java/util/TimeZone") = {
    {"getSystemTimeZoneID", "(Ljava/lang/String;)Ljava/lang/String;", kNative<getSystemTimeZoneId>},
    {"getSystemGMTOffsetID", "()Ljava/lang/String;", kNative<getSystemGmtOffsetId>},
};

DEMI_NATIVES(AtomicLong, "java/util/concurrent/atomic/AtomicLong") = {
    {"VMSupportsCS8", "()Z", kReturn<true>, jdk::kUpTo21},
};

}  // namespace demi
