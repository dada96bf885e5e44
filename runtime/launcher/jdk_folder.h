#pragma once

#include <optional>
#include <string>

// The folder that `demi --make-jdk` makes, which tools take for a JDK.
//
// Most of it is symbolic links into a real JDK, its *base*. The programs in bin/ and the libraries in
// lib/server/ are copies of Demi's instead, because tools follow links to find a JDK's home, and so do the
// launcher and libjvm.so themselves. Nothing in the folder names the folder, so it may be moved.
namespace demi {

class Environment;
struct JdkTool;

// What the launcher is when it runs from the bin/ of such a folder.
struct JdkProgram {
  std::string home;
  const JdkTool* tool;
};

std::optional<JdkProgram> runningJdkProgram(const Environment& environment);

// Makes or refreshes `folder`, and tells the user. `javaHome` is the base, or another such folder, whose base
// is then taken. Throws LaunchError.
void makeJdkFolder(const std::string& folder, const std::string& javaHome);

}  // namespace demi
