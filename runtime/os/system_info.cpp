#include "runtime/os/system_info.h"

#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "core/base/process_locks.h"

namespace demi {

std::string readSystemFile(const std::string& path) {
  std::string contents;
  const int file = openDescriptor(path.c_str(), O_RDONLY);
  if (file < 0) return contents;
  std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(file, buffer.data(), buffer.size()))) > 0;) {
    contents.append(buffer.data(), size);
  }
  close(file);
  return contents;
}

std::string linkTarget(const std::string& path) {
  std::array<char, PATH_MAX> buffer;
  const ssize_t size = readlink(path.c_str(), buffer.data(), buffer.size());
  return size < 0 ? "" : std::string(buffer.data(), size);
}

std::string_view environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<UserAccount> findUserAccount(uid_t user) {
  std::array<char, 4096> buffer;
  passwd entry{};
  passwd* found = nullptr;
  const StandardNumbersGuard guard;
  getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
  if (found == nullptr) return std::nullopt;
  return UserAccount{.name = entry.pw_name, .home = entry.pw_dir};
}

std::optional<UserAccount> recentAccountOfProcess() {
  struct Answer {
    uid_t user;
    int64_t expiry;
    std::optional<UserAccount> account;
  };
  // A host may make a VM while the process exits, so it is never destroyed.
  static auto* const kLast = new Answer{};
  const uid_t user = getuid();
  if (const Lock lock(mutexOf(SharedTable::Account)); kLast->user == user && monotonicNanos() < kLast->expiry)
    return kLast->account;
  const Answer answer{
      .user = user, .expiry = monotonicNanos() + kNanosPerSecond, .account = findUserAccount(user)};
  const Lock lock(mutexOf(SharedTable::Account));
  *kLast = answer;
  return answer.account;
}

}  // namespace demi
