#pragma once

#include <demi/demi.h>

#include <memory>
#include <string>

#include "core/base/pinned.h"

namespace demi {
class JavaThread;
class ReferenceTable;
class Vm;
struct Loader;
}  // namespace demi

struct demi_error {
  // An exception that Java threw, which the copies of an error share.
  struct Thrown : demi::Pinned {
    Thrown(std::shared_ptr<demi::ReferenceTable> table, demi_ref owned)
        : references(std::move(table)), reference(owned) {}
    ~Thrown();

    std::shared_ptr<demi::ReferenceTable> references;
    demi_ref reference;
  };

  demi_error_kind kind;
  std::string message;
  std::string stackTrace;
  int exitStatus = 0;
  std::shared_ptr<const Thrown> thrown;
  // One that a callback wants thrown.
  std::string className;
  std::string detail;
};

namespace demi {

// A failure that no Java exception stands for, on its way to the function that the host called.
struct ApiError {
  ApiError(demi_error_kind which, std::string text) : kind(which), message(std::move(text)) {}

  demi_error_kind kind;
  std::string message;
};

// Throws an ApiError for misuse.
[[noreturn, gnu::cold]] void refuse(std::string_view message);
[[noreturn, gnu::cold]] void refuseNull(const char* name);

// For a pointer parameter that may not be NULL.
template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuseNull(name);
  return *pointer;
}

// Inside a catch block: whatever C++ threw, as a value.
demi_error* errorFromCaught() noexcept;
// How the VM finished.
demi_error* errorFromEnding(const Vm& vm);
// Takes the pending exception. Runs Java code, to describe it.
demi_error* errorFromPending(demi_vm& vm, JavaThread& thread);

// Throws in Java what a callback returned, and frees it. `loader` finds a class that it names.
[[noreturn]] void throwError(demi_vm& vm, JavaThread& thread, Loader& loader, demi_error* error);

}  // namespace demi
