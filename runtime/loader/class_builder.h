#pragma once

#include "core/classfile/class_file.h"
#include "core/model/class.h"
#include "core/model/handle.h"
#include "runtime/jdk/rows.h"

// Makes the metadata of classes, which nobody can find yet.
namespace demi {

class Construction;
class JavaThread;

struct ClassOutline {
  const Class& draft;     // with its name, loader, access and direct supertypes
  const ClassFile& file;  // whose bytes and constant pool live as long as the class
  Bytes bytes;
  std::optional<jdk::ClassRow> row;  // if it is one of the JDK's that the VM knows
};

Class& buildClass(Construction& construction, const ClassOutline& outline);
// `parent` is the array class whose display this one extends, or Object.
Class& buildArrayClass(Construction& construction, Class& component, const Class& parent);
Class& buildPrimitiveClass(Construction& construction, JavaType type);

// Null if the heap is full. Once it has the memory, it cannot fail.
Handle tryNewMirror(JavaThread& thread, Class& type);

}  // namespace demi
