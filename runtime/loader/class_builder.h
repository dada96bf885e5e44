#pragma once

#include "core/classfile/class_file.h"
#include "core/model/class.h"
#include "core/model/handle.h"
#include "runtime/loader/well_known.h"

// Makes the metadata of classes, which nobody can find yet. Only the mirror's allocation reaches a safepoint.
namespace demi {

class JavaThread;
class Vm;

struct ClassOutline {
  const ClassFile& file;  // whose bytes and constant pool live as long as the loader
  Bytes bytes;
  std::string_view name;
  Class* super;
  std::span<Class* const> interfaces;
  KnownClass known;
  bool isHidden;
  bool isTrusted;
};

Class& buildClass(Vm& vm, Loader& loader, const ClassOutline& outline);
// `parent` is the array class whose display this one extends, or Object.
Class& buildArrayClass(Vm& vm, Class& component, const Class& parent);
Class& buildPrimitiveClass(Vm& vm, JavaType type);

// Null while java.lang.Class itself is not loaded.
Handle newMirror(JavaThread& thread, Class& type);

}  // namespace demi
