#pragma once

#include <optional>

#include "runtime/jdk/signature.h"

// The C++ types of the rows in rows.h. A row holds nothing but its number.
namespace demi {
struct Class;
struct Field;
struct Method;
}  // namespace demi

namespace demi::jdk {

enum class RowId : uint16_t;
enum class RowKind : uint8_t { Class, Error, Field, StaticField, Method, StaticMethod, Constructor };
enum class Version : uint8_t { Jdk17 = 17, Jdk21 = 21, Jdk25 = 25 };

struct AnyRow {
  constexpr explicit AnyRow(RowId number) : id(number) {}
  bool operator==(const AnyRow&) const = default;

  RowId id;
};

struct ClassRow : AnyRow {
  using AnyRow::AnyRow;

  // "java/lang/String" and "Ljava/lang/String;".
  std::string_view name() const { return classNameOf(descriptor()); }
  std::string_view descriptor() const;
  // Whether `type` is this very class, and not a subclass or another loader's namesake.
  bool matches(const Class& type) const;
};

// A Throwable with one constructor that takes nothing and one that takes a message.
struct ErrorRow : ClassRow {
  using ClassRow::ClassRow;
};

// The row for the boot loader's class of that name, if there is one.
std::optional<ClassRow> classRowNamed(std::string_view name);

// Where a member is declared, and as what, in one version of the JDK.
struct MemberSpelling {
  ClassRow holder;
  std::string_view name;
  std::string_view descriptor;
};

struct MemberRow : AnyRow {
  using AnyRow::AnyRow;

  // For a member that `version` lacks, what it is called in another.
  MemberSpelling nameIn(Version version) const;
};

// Untyped fields and methods, for lists of them and for asking which is which. A match in any version counts.
struct FieldRow : MemberRow {
  using MemberRow::MemberRow;
  bool matches(const Field& field) const;
};
struct MethodRow : MemberRow {
  using MemberRow::MemberRow;
  bool matches(const Method& method) const;
  // For a method as a constant pool names it.
  bool matches(std::string_view className, std::string_view name, std::string_view descriptor) const;
};

template <JavaType kType>
struct InstanceField : FieldRow {
  using FieldRow::FieldRow;
};
using ReferenceField = InstanceField<JavaType::Reference>;
template <JavaType kType>
struct StaticField : FieldRow {
  using FieldRow::FieldRow;
};
template <Signature kSignature>
struct InstanceMethod : MethodRow {
  using MethodRow::MethodRow;
};
template <Signature kSignature>
struct StaticMethod : MethodRow {
  using MethodRow::MethodRow;
};
template <Signature kSignature>
struct Constructor : MethodRow {
  using MethodRow::MethodRow;
};

// A field's type is the result of its signature.
consteval Signature signatureOf(RowKind kind, std::string_view descriptor) {
  if (kind < RowKind::Method) return {.result = typeOfDescriptor(descriptor)};
  return signatureOfMethod(descriptor, kind != RowKind::StaticMethod);
}

template <RowKind kKind, Signature kSignature>
consteval auto makeRow(RowId id) {
  if constexpr (kKind == RowKind::Class) return ClassRow(id);
  if constexpr (kKind == RowKind::Error) return ErrorRow(id);
  if constexpr (kKind == RowKind::Field) return InstanceField<kSignature.result>(id);
  if constexpr (kKind == RowKind::StaticField) return StaticField<kSignature.result>(id);
  if constexpr (kKind == RowKind::Method) return InstanceMethod<kSignature>(id);
  if constexpr (kKind == RowKind::StaticMethod) return StaticMethod<kSignature>(id);
  if constexpr (kKind == RowKind::Constructor) return Constructor<kSignature>(id);
}

}  // namespace demi::jdk
