#pragma once

#include "core/classfile/jimage.h"
#include "runtime/loader/class_loading.h"

namespace demi {

// A class whose supertypes a thread is loading. Meeting it again on the way means a cycle.
struct PendingClass {
  const Loader* loader;
  std::string_view name;
  const PendingClass* outer;
};

// If several threads define it at once, all get the same class.
Class& defineBootClass(JavaThread& thread, std::string_view name, const JImage::Resource& resource);
// The same for a file from outside the image, which is copied, and checked as a program's would be.
Class& defineBootClass(JavaThread& thread, std::string_view name, Bytes file, std::string_view source);

// Enters a class that `loader` got from another one in its dictionary. Returns what the dictionary then
// holds.
Class& recordInitiatingLoader(JavaThread& thread, Loader& loader, Class& type);

// Loads the classes that all others need: Object, Class, the primitive types and their arrays.
void defineBasicTypes(JavaThread& thread);

}  // namespace demi
