#pragma once

#include <vector>

#include "core/classfile/class_file.h"
#include "core/model/class.h"

// A new class's superclass and interfaces, and the rules on what it may extend (JVMS 5.3.5).
namespace demi {

class JavaThread;

struct Supertypes {
  Class* super = nullptr;
  std::vector<Class*> interfaces;
};

Supertypes loadSupertypes(JavaThread& thread, Loader& loader, std::string_view name, const ClassFile& file);

// Access, sealing and final methods, which a trusted class is spared. `draft` has only its name, loader,
// standing, access and direct supertypes.
void checkSupertypes(JavaThread& thread, const Class& draft, const ClassFile& file);

}  // namespace demi
