#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

// Small questions to the operating system about the machine, the process and its user.
namespace demi {

// For the small files of /proc and /etc. Empty if it cannot be read.
std::string readSystemFile(const std::string& path);
// Empty if `path` is no symbolic link.
std::string linkTarget(const std::string& path);
// Empty if it is not set.
std::string_view environmentVariable(const char* name);

struct UserAccount {
  std::string name;
  std::string home;
};
std::optional<UserAccount> findUserAccount(uid_t user);
// Asking takes a fifth as long as making a VM, so an answer is good for a second.
std::optional<UserAccount> recentAccountOfProcess();

}  // namespace demi
