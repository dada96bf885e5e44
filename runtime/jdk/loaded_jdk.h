#pragma once

#include <array>

#include "core/base/check.h"
#include "core/model/published.h"
#include "runtime/jdk/rows.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;

// What the rows of rows.h stand for in one VM. A class and the offsets of its fields are recorded when the
// boot loader defines it, and a method when it is first asked for. Nothing here loads a class, and any thread
// may use it.
class LoadedJdk {
 public:
  explicit LoadedJdk(jdk::Version version) : version_(version) {}

  jdk::Version version() const { return version_; }
  bool isAtLeast(jdk::Version oldest) const { return version_ >= oldest; }
  jdk::MemberSpelling nameOf(jdk::MemberRow row) const { return row.nameIn(version_); }

  // nullptr while the class has not been loaded.
  Class* find(jdk::ClassRow row) const { return static_cast<Class*>(meanings_[indexOf(row)].get()); }
  // For a class that is known to be loaded, such as those that the boot begins with.
  Class& operator[](jdk::ClassRow row) const {
    DEMI_ASSERT(find(row) != nullptr);
    return *find(row);
  }

  // The field's offset in an instance, or for a static one in its class's mirror. It is 0 while the class has
  // not been loaded, and if this JDK has no such field.
  uint32_t operator[](jdk::FieldRow row) const { return offsets_[indexOf(row)]; }
  // These two are references in every mirror.
  uint32_t protectionDomainOffset() const;
  uint32_t signersOffset() const;
  // For builds with assertions. The first aborts unless `type` declares or inherits the field, and the second
  // always does. Both name the field and the cause.
  void checkField(jdk::FieldRow row, const Class& type) const;
  [[noreturn]] static void failOnNull(jdk::FieldRow row);

  // nullptr while the class has not been loaded, and if this JDK has no such method.
  Method* find(jdk::MethodRow row);

  // int.class and int[].class for Int. There is a void.class too.
  Class& primitive(JavaType type) const { return *primitives_[std::to_underlying(type)]; }
  Class& primitiveArray(JavaType element) const;

  // For the boot loader, once the class is ready for other threads and before they can find it by name.
  void record(jdk::ClassRow row, Class& type);
  void recordPrimitive(Class& type);

  void save(SnapshotWriter& out) const;
  void restore(SnapshotReader& in);

 private:
  static size_t indexOf(jdk::AnyRow row) { return std::to_underlying(row.id); }

  std::array<uint32_t, jdk::kRowCount> offsets_{};
  std::array<Published<void*>, jdk::kRowCount> meanings_{};  // each a Class or a Method
  std::array<Class*, std::to_underlying(JavaType::Void) + 1> primitives_{};
  jdk::Version version_;
};

}  // namespace demi
