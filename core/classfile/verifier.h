#pragma once

#include "core/classfile/class_file.h"

namespace demi {

// What the verifier asks of the loader of the class that it checks. Names are of classes and interfaces,
// never of arrays. What these throw, such as a failure to load, passes through the verifier.
class ClassHierarchy {
 public:
  enum class MemberKind : uint8_t { Field, Method };

  virtual ~ClassHierarchy() = default;

  // For a hidden class, the name by which the questions below mean it. Only Class constants can refer to a
  // hidden class: in a descriptor, the name in its file is that of whatever class its loader has.
  virtual std::string_view hiddenName() { return {}; }
  // Of the JDK, by which HotSpot words some refusals.
  virtual uint16_t javaRelease() { return kSupportedReleases.front(); }
  // Loads `name`.
  virtual bool isInterface(std::string_view name) = 0;
  // Loads both. Whether `ancestor` is `name` or one of its superclasses.
  virtual bool isSubclass(std::string_view name, std::string_view ancestor) = 0;
  // Loads nothing. Whether a proper superclass of the checked class has this name.
  virtual bool hasSuperclassNamed(std::string_view name) = 0;
  // Loads `owner`. Whether looking the member up from there finds a protected one whose class is in another
  // run-time package than the checked class. False if there is no such member.
  virtual bool isProtectedInOtherPackage(MemberKind kind, std::string_view owner, std::string_view name,
                                         std::string_view descriptor) = 0;

  // Called often enough to end a long verification soon, with about how much memory that holds by now.
  virtual void noteProgress(size_t /*workingBytes*/) {}
};

// Verifies the code of a class that has passed FormatChecks::All. Throws BadClassFile.
void verifyClass(const ClassFile& file, ClassHierarchy& hierarchy);

}  // namespace demi
