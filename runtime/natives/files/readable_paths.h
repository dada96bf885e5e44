#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/base/mutex.h"
#include "core/model/published.h"

namespace demi {

struct VmConfig;

// What a VM without the grant for files may still read: the JDK, its class paths, module paths and patches,
// the devices that give random numbers, and the system's fonts if it may load the libraries that draw them.
// A path is judged by where it leads, with links and ".." resolved.
class ReadablePaths : Pinned {
 public:
  // Files and folders, separated by colons. An empty entry adds nothing.
  void add(std::string_view classPathOrEntry);
  // The same for what the host has given to a class loader, which a snapshot remembers.
  void addForPlugin(std::string_view classPath);
  std::set<std::string> ofPlugins();
  bool allows(const VmConfig& config, const std::string& path);

 private:
  void addConfigured(const VmConfig& config);
  void addResolved(std::string path);
  bool isBelowRoot(std::string_view resolved);

  Mutex mutex_;
  std::set<std::string, std::less<>> roots_;
  std::set<std::string> ofPlugins_;
  Published<bool> hasConfigured_;
};

}  // namespace demi
