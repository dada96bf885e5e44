#pragma once

#include <string_view>

namespace demi {

// A program in a JDK's bin/. All but `java` are `java` with a fixed main class.
struct JdkTool {
  std::string_view name;
  std::string_view main;          // as MODULE/CLASS
  bool expandsWildcards;          // in the class paths among its own arguments
  bool needsDefaultModules;       // for the user's code that it runs, such as annotation processors
  std::string_view whyNotOnDemi;  // empty if it works
};

// Null if there is none of that name.
const JdkTool* findJdkTool(std::string_view name);

}  // namespace demi
