#pragma once

#include <string_view>

#include "core/base/bits.h"
#include "core/base/function_ref.h"
#include "core/model/class.h"
#include "core/model/handle.h"

// Loading, linking and initialization (JVMS 5.3 to 5.5). Names are internal: "java/lang/String", "[I".
// A Class stays valid while its group is live; C++ that has no other proof of that holds its mirror.
// Whatever may load, link or initialize a class is a possible safepoint, even when that has been done.
namespace demi {

class JavaThread;
class JImage;
class Vm;

Loader& bootLoader(Vm& vm);
// The boot loader for null. Its first use of a loader may collect, and throw OutOfMemoryError.
Loader& loaderOf(JavaThread& thread, const Handle& classLoader);
const JImage& bootImage(Vm& vm);

// A class that `loader` has defined or been asked for, or nullptr. Runs no Java code.
Class* findLoadedClass(Loader& loader, std::string_view name);
// nullptr if the name is malformed or the boot loader has no such class. What a Java loader throws passes
// through.
Class* findClass(JavaThread& thread, Loader& loader, std::string_view name);
// As findClass, but throws NoClassDefFoundError.
Class& loadClass(JavaThread& thread, Loader& loader, std::string_view name);
// For a field descriptor or "V".
Class& loadDescriptor(JavaThread& thread, Loader& loader, std::string_view descriptor);
// Throws IllegalArgumentException for void, and past 255 dimensions.
Class& arrayClassOf(JavaThread& thread, Class& component);

// Part of a byte[].
struct ByteRange {
  Handle array;
  size_t offset = 0;
  size_t length = 0;

  BareSpan<uint8_t> bytes() const { return array.elements<uint8_t>().subspan(offset, length); }
};

struct ClassDefinition {
  // The class file, in one of two places. It is copied once, unless it is in the JDK's image.
  Bytes file;
  ByteRange fileInHeap;
  std::string_view name;    // what the file must be called, or empty. A hidden class takes this name.
  std::string_view source;  // for -Xlog:class+load
  Handle protectionDomain;
  Handle classData;
  bool isHidden = false;  // it gets a unique suffix, and no loader finds it by name
  // The group that a hidden class joins. Without one, it is unloaded as soon as nothing leads to it.
  ClassGroup* group = nullptr;
  bool isGenerated = false;   // by the VM itself: neither verified nor checked for access
  Class* nestHost = nullptr;  // for a hidden class that joins a nest
};
// If it fails, nothing is kept. The caller takes the mirror of the class before its next safepoint.
Class& defineClass(JavaThread& thread, Loader& loader, const ClassDefinition& definition);

void linkClass(JavaThread& thread, Class& type);
// Returns when the class is initialized, or at once if this thread is initializing it.
void initializeClass(JavaThread& thread, Class& type);

// Calls visit for each class defined so far in the group of `loader`. It runs in a NoSafepointScope.
void forEachClass(Loader& loader, FunctionRef<void(Class&)> visit);

}  // namespace demi
