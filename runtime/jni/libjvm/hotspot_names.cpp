// The JDK's libjava.so asks libjvm.so for HotSpot's private functions, and cannot be loaded unless all are
// there. A JNI library may name it for its JNU_ helpers, or by way of libjawt.so, which CMake's JNI_LIBRARIES
// lists. Of those functions the helpers use only the two that print. The rest serve natives that are Demi's
// own.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming): the names are HotSpot's
extern "C" {

[[gnu::visibility("default")]] int jio_vfprintf(FILE* stream, const char* format, va_list values) {
  return std::vfprintf(stream, format, values);
}

// Unlike vsnprintf, it fails if the text does not fit.
[[gnu::visibility("default")]] int jio_vsnprintf(char* text, size_t size, const char* format,
                                                 va_list values) {
  const int length = std::vsnprintf(text, size, format, values);
  return length >= 0 && static_cast<size_t>(length) < size ? length : -1;
}

// Since 25, libawt asks whether the whole JDK is one executable.
[[gnu::visibility("default")]] bool JVM_IsStaticallyLinked() { return false; }

// The linker gives this the name of each other JVM_ function. Their callers expect no failure.
[[noreturn, gnu::visibility("default")]] void JVM_Unsupported() {
  std::fputs("FATAL ERROR: A library has called one of HotSpot's JVM_ functions, which Demi lacks\n", stderr);
  std::abort();
}
}
// NOLINTEND(readability-identifier-naming)
