// JNI's functions on strings, whose characters are always copied.
#include "runtime/objects/strings.h"

#include <algorithm>
#include <cstdlib>

#include "core/classfile/modified_utf8.h"
#include "runtime/jni/functions.h"
#include "runtime/loader/type_errors.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

Handle checkedString(JavaThread& thread, const Handle& object) {
  const Class& string = thread.vm.jdk()[jdk::kString];
  if (&requireNonNull(thread, object).type() != &string) throwClassCast(thread, object.type(), string);
  return object;
}

// 1 if the string has two bytes for each character, and 0 if it has one.
int32_t coderOf(JavaThread& thread, const Handle& string) {
  return getField(checkedString(thread, string), jdk::kStringCoder);
}

Handle bytesOfString(const Handle& string) { return getField(string, jdk::kStringValue); }

jsize stringLength(JniEnvironment& env, const Handle& string) {
  const int32_t coder = coderOf(env.thread, string);
  return bytesOfString(string).length() >> coder;
}

std::u16string stringRegion(JniEnvironment& env, const Handle& string, jsize start, jsize count) {
  if (start < 0 || count < 0 || start > stringLength(env, string) - count) {
    throwNew(env.thread, errors::kStringIndex);
  }
  const bool isLatin1 = coderOf(env.thread, string) == 0;
  const NoSafepointScope noSafepoint;
  const uint8_t* bytes = bytesOfString(string).elements<uint8_t>().data().raw(noSafepoint);
  if (isLatin1) return {bytes + start, bytes + start + count};
  return {reinterpret_cast<const char16_t*>(bytes) + start, static_cast<size_t>(count)};
}

// With its terminator.
template <class Unit, class Text>
const Unit* copyOfText(JavaThread& thread, const Text& text, jboolean* isCopy) {
  auto* copy = static_cast<Unit*>(allocateCopy(thread, (text.size() + 1) * sizeof(Unit), isCopy));
  std::copy_n(text.c_str(), text.size() + 1, copy);
  return copy;
}

Handle newStringOfChars(JniEnvironment& env, const jchar* chars, jsize length) {
  if (length < 0) throwNew(env.thread, errors::kNegativeArraySize, "{}", length);
  return newString(env.thread, std::u16string_view(reinterpret_cast<const char16_t*>(chars), length));
}

Handle newStringOfUtf(JniEnvironment& env, const char* text) {
  return text == nullptr ? Handle() : newString(env.thread, std::string_view(text));
}

jlong longUtfLength(JniEnvironment& env, const Handle& string) {
  return std::ssize(toModifiedUtf8(env.thread, checkedString(env.thread, string)));
}

jsize stringUtfLength(JniEnvironment& env, const Handle& string) {
  return static_cast<jsize>(std::min<jlong>(longUtfLength(env, string), INT32_MAX));
}

const jchar* stringChars(JniEnvironment& env, const Handle& string, jboolean* isCopy) {
  return copyOfText<jchar>(env.thread, toUtf16(env.thread, checkedString(env.thread, string)), isCopy);
}

const char* stringUtf(JniEnvironment& env, const Handle& string, jboolean* isCopy) {
  return copyOfText<char>(env.thread, toModifiedUtf8(env.thread, checkedString(env.thread, string)), isCopy);
}

template <class Unit>
void releaseText(JNIEnv* /*env*/, jstring /*string*/, const Unit* text) {
  std::free(const_cast<Unit*>(text));
}

void copyStringRegion(JniEnvironment& env, const Handle& string, jsize start, jsize count, jchar* buffer) {
  std::ranges::copy(stringRegion(env, string, start, count), buffer);
}

// HotSpot terminates the text, although the specification does not say so.
void copyStringUtfRegion(JniEnvironment& env, const Handle& string, jsize start, jsize count, char* buffer) {
  const std::string text = toModifiedUtf8(stringRegion(env, string, start, count));
  if (buffer != nullptr) std::copy_n(text.c_str(), text.size() + 1, buffer);
}

}  // namespace

void addStringFunctions(JniTable& table) {
  table.NewString = kJni<newStringOfChars>;
  table.NewStringUTF = kJni<newStringOfUtf>;
  table.GetStringLength = kJni<stringLength>;
  table.GetStringUTFLength = kJni<stringUtfLength>;
  table.set(JniTable::kGetStringUtfLengthAsLong, kJni<longUtfLength>);
  table.GetStringChars = table.GetStringCritical = kJni<stringChars>;
  table.ReleaseStringChars = table.ReleaseStringCritical = releaseText;
  table.GetStringUTFChars = kJni<stringUtf>;
  table.ReleaseStringUTFChars = releaseText;
  table.GetStringRegion = kJni<copyStringRegion>;
  table.GetStringUTFRegion = kJni<copyStringUtfRegion>;
}

}  // namespace demi
