#pragma once

#include "compiler/known_jdk.h"

namespace demi {

class LoadedJdk;

// Answers the compiler's questions about the class library from the rows of the tables.
class JdkForCompiler final : public KnownJdk {
 public:
  explicit JdkForCompiler(const LoadedJdk& loaded) : loaded_(loaded) {}

  Class* find(ClassRole role) const override;
  const Field* find(FieldRole role) const override;
  Class& arrayClassOf(JavaType primitive) const override;
  const Field* cacheOf(const Class& box) const override;
  bool is(FieldRole role, const Field& field) const override;
  bool mayBe(FieldRole role, std::string_view fieldName) const override;
  bool isFoldableFinal(const Field& field) const override;
  bool isStable(const Field& field) const override;
  bool has(MethodTrait trait, const Method& method) const override;
  std::optional<Intrinsic> intrinsicOf(const Method& method) const override;
  std::optional<UnsafeAccessor> unsafeAccessorOf(const Method& method) const override;
  bool implementsHandles(std::string_view className) const override;
  bool isSegment(std::string_view descriptor) const override;
  bool mayBeSignaturePolymorphic(std::string_view methodName) const override;

 private:
  const LoadedJdk& loaded_;
};

}  // namespace demi
