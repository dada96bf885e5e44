#pragma once

#include <optional>

#include "runtime/invoke/bootstrap.h"

namespace demi {

// What a call of LambdaMetafactory asks for. Its parts fit together, so that the class which is generated
// from it would pass the verifier.
struct Lambda {
  LoadedSignature factory;               // from the captured values to the interface
  std::vector<Class*> interfaces;        // the functional one, then the markers; each once
  std::vector<LoadedSignature> methods;  // the interface's method, then its bridges
  LoadedSignature instantiated;          // their types as the call site knows them
  bool isSerializable = false;

  // The implementation, which the caller may use.
  ReferenceKind kind{};
  Class* named = nullptr;
  Method* target = nullptr;
  LoadedSignature handleType;  // with its receiver first, and for a constructor the class as the result

  bool extendsSerializable(JavaThread& thread) const;
};

// Nothing for a site that is not a lambda's, is invalid, or is better left to the JDK.
std::optional<Lambda> describeLambda(JavaThread& thread, const BootstrapSite& site);

}  // namespace demi
