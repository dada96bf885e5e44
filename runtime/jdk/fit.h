#pragma once

#include <optional>
#include <string>

#include "runtime/jdk/row_types.h"

namespace demi {
class BootPaths;
class JImage;
struct ClassFile;
}  // namespace demi

// Whether a JDK *fits*, which is to say that it has what the rows for its version name. A misfit is described
// in words such as "java.lang.Thread has no field 'int priority'".
namespace demi::jdk {

// Goes through all rows of the tables in rows.h, and describes the first that does not hold. It reads their
// class files and loads nothing. A class whose whole package is absent counts as part of a module that the
// JDK was made without.
std::optional<std::string> findMisfit(const JImage& image, Version version);

// The same for what --patch-module puts in place of the classes with rows. These and their superclasses must
// also keep their kind and their place in the hierarchy, on which layouts and the VM's own casts rest.
std::optional<std::string> findMisfitOfPatches(const JImage& image, const BootPaths& paths, Version version);

// The same for the fields of one class.
std::optional<std::string> findMissingField(ClassRow row, const ClassFile& file, Version version);

}  // namespace demi::jdk
