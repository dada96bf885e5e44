#pragma once

#include "core/model/class.h"
#include "runtime/jdk/row_types.h"

// Facts about classes and members on which reflection, method handles and stack walks must agree.
namespace demi {

class BadClassFile;

// The first class file versions in which the attributes for these features have a meaning.
inline constexpr uint16_t kGenericsVersion = 49;
inline constexpr uint16_t kNestsVersion = 55;
inline constexpr uint16_t kRecordsVersion = 60;
inline constexpr uint16_t kSealedVersion = 61;

// One of `attributes`, which belong to `type` or a member of it, unless its class file is older than `since`.
std::optional<Bytes> findAttribute(const Class& type, Attributes attributes, std::string_view name,
                                   uint16_t since = 0);

bool isRecord(const Class& type);
bool isSealed(const Class& type);

// A final field that not even reflection may write.
bool isTrustedFinal(const Field& field);
bool isCallerSensitive(const Method& method);
// Left out of stack traces.
bool isHiddenFrame(const Method& method);
// What the VM has written to call a method or a constructor, or to use a field, for reflection.
bool isAccessorCode(const Method& method);
// The machinery of reflection and method handles, which is nobody's caller.
bool isSkippedByCallerChecks(const Method& method);

// The primitive type that instances of `type` hold, or Reference if it is not Integer or one of its kin.
JavaType boxedTypeOf(const Class& type);
// The LinkageError that tells Java why a class file was refused.
jdk::ErrorRow errorFor(const BadClassFile& refusal);

// Whether `from` is `to`, or widens to it (JLS 5.1.2). `to` is primitive.
bool widensTo(JavaType from, JavaType to);

}  // namespace demi
