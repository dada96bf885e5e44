#pragma once

namespace demi {

inline constexpr bool kAssertions = DEMI_ASSERTIONS;

// Reports a bug in Demi itself and aborts. Bad input never leads here.
[[noreturn]] void internalError(const char* what, const char* function, const char* file);

}  // namespace demi

// None of these records a line number, so that editing a comment leaves the object code unchanged.
#define DEMI_UNREACHABLE(what) ::demi::internalError(what, __func__, __FILE_NAME__)
#define DEMI_CHECK(condition) (__builtin_expect(!!(condition), 1) ? void() : DEMI_UNREACHABLE(#condition))
#define DEMI_ASSERT(condition) (::demi::kAssertions ? DEMI_CHECK(condition) : void())
