#pragma once

#include <span>

#include "compiler/known_jdk.h"
#include "runtime/jdk/table.h"

// Which of the JDK's methods the compiler has intrinsics for. An intrinsic only makes a method faster, so a
// JDK that lacks one of these still fits, and only a test insists on them.
namespace demi::jdk {

struct IntrinsicRow {
  ClassRow holder;
  std::string_view name;
  std::string_view descriptor;
  Versions versions;  // in which the method does what the intrinsic does
  Intrinsic intrinsic;
};

std::span<const IntrinsicRow> intrinsicRows();
std::optional<Intrinsic> findIntrinsic(const Method& method, Version version);

// Unsafe's accessors have no rows, since their names say what they do: each is a verb, a type and an
// ordering, as in getAndAddLongRelease.
std::optional<UnsafeAccessor> parseUnsafeAccessor(std::string_view name, std::string_view descriptor);

}  // namespace demi::jdk
