#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/jdk/row_types.h"

namespace demi {

class JavaThread;

// What the class library makes the first system properties from.
struct PropertySources {
  struct OfPlatform {
    // A constant of the class library's that says where the value goes in the array that it reads.
    jdk::StaticField<JavaType::Int> index;
    std::string value;
  };

  std::vector<OfPlatform> ofPlatform;
  std::string workingFolder;
  std::map<std::string, std::string, std::less<>> ofVm;  // with the options -D
};

// It asks the system on the first call in each VM. Throws PendingException.
const PropertySources& gatherPropertySources(JavaThread& thread);

}  // namespace demi
