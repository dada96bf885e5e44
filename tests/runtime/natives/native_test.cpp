#include "runtime/natives/native.h"

#include <doctest/doctest.h>

namespace demi {
namespace {

// Whether a row with this descriptor and code compiles. A template turns the error into an answer.
#define DEMI_ROW_COMPILES(descriptor, ...)                                                          \
  []<const NativeCode & kCode>() {                                                                  \
    return requires { typename std::bool_constant<(NativeMethod("m", descriptor, kCode), true)>; }; \
  }.template operator()<__VA_ARGS__>()

int64_t addToLong(JavaThread& /*thread*/, int64_t sum, int32_t addend) { return sum + addend; }
bool isNullObject(JavaThread& /*thread*/, const Handle& object) { return !object; }
BareRef sameReference(JavaThread& /*thread*/, BareRef /*self*/, BareRef object) { return object; }

TEST_CASE("a native's parameters must be the descriptor's") {
  CHECK(DEMI_ROW_COMPILES("(JI)J", kNative<addToLong>));
  CHECK_FALSE(DEMI_ROW_COMPILES("(IJ)J", kNative<addToLong>));
  CHECK_FALSE(DEMI_ROW_COMPILES("(JS)J", kNative<addToLong>));
  CHECK_FALSE(DEMI_ROW_COMPILES("(DI)J", kNative<addToLong>));
  CHECK_FALSE(DEMI_ROW_COMPILES("([JI)J", kNative<addToLong>));
  CHECK_FALSE(DEMI_ROW_COMPILES("(J)J", kNative<addToLong>));
  CHECK_FALSE(DEMI_ROW_COMPILES("(JII)J", kNative<addToLong>));
  CHECK(DEMI_ROW_COMPILES("([[I)[B", kNative<sameReference>));
  CHECK_FALSE(DEMI_ROW_COMPILES("()[B", kNative<sameReference>));
}

TEST_CASE("a native's result must be the descriptor's") {
  CHECK_FALSE(DEMI_ROW_COMPILES("(JI)I", kNative<addToLong>));
  CHECK_FALSE(DEMI_ROW_COMPILES("(JI)V", kNative<addToLong>));
  CHECK(DEMI_ROW_COMPILES("(JLjava/lang/Object;)V", kDoNothing));
  CHECK_FALSE(DEMI_ROW_COMPILES("()Z", kDoNothing));
  CHECK(DEMI_ROW_COMPILES("(I)[I", kReturnNull));
  CHECK_FALSE(DEMI_ROW_COMPILES("()I", kReturnNull));
  CHECK(DEMI_ROW_COMPILES("()I", kReturn<-1>));
  CHECK_FALSE(DEMI_ROW_COMPILES("()J", kReturn<-1>));
  CHECK_FALSE(DEMI_ROW_COMPILES("()Z", kReturn<-1>));
}

TEST_CASE("a native's signature tells whether its method is static, unless it takes no arguments") {
  constexpr NativeMethod kOfArgument("m", "(Ljava/lang/Object;)Z", kNative<isNullObject>);
  CHECK(kOfArgument.fits(true));
  CHECK_FALSE(kOfArgument.fits(false));
  constexpr NativeMethod kOfReceiver("m", "()Z", kNative<isNullObject>);
  CHECK(kOfReceiver.fits(false));
  CHECK_FALSE(kOfReceiver.fits(true));
  constexpr NativeMethod kOfEither("m", "(I)V", kDoNothing);
  CHECK(kOfEither.fits(true));
  CHECK(kOfEither.fits(false));
}

#undef DEMI_ROW_COMPILES

}  // namespace
}  // namespace demi
