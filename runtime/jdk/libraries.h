#pragma once

#include <string_view>

// The files in the JDK's lib/, each by the name that System.loadLibrary takes. Spaces separate the names. Any
// other needs HotSpot, a screen or a signal handler.
namespace demi::jdk {

// Their natives are Demi's own, so that there is nothing to load.
inline constexpr std::string_view kBuiltInLibraries =
    "extnet java jimage management management_ext net nio prefs rmi zip";
// These use the VM only through JNI, so Demi loads them. Only 21 has `le`, for JShell's terminal.
inline constexpr std::string_view kPlainLibraries =
    "attach awt awt_headless fontmanager j2gss j2pcsc j2pkcs11 jaas javajpeg jsound lcms le management_agent "
    "mlib_image";

// The plain ones take their JNU_ helpers from this one, which must be told the encoding of file names.
inline constexpr std::string_view kHelperLibrary = "java";
inline constexpr const char* kEncodingSetter = "InitializeEncoding";
// The VM, which some name only because the helpers do.
inline constexpr std::string_view kHotSpotLibrary = "jvm";
inline constexpr std::string_view kHotSpotFunctionPrefix = "JVM_";

// libawt's JNI_OnLoad keeps the JavaVM in a global, and loads the toolkit that has the rest of its natives.
inline constexpr std::string_view kAwtLibrary = "awt";
inline constexpr const char* kAwtJavaVmGlobal = "jvm";
inline constexpr std::string_view kAwtToolkitLibrary = "awt_headless";
// Even Color loads libawt, and calls a native that only looks up fields for the others. The filters load
// libmlib_image, and would hide why that failed.
inline constexpr std::string_view kLibrariesLoadedInAdvance = "awt mlib_image";
inline constexpr std::string_view kFieldLookUpSymbolSuffix = "_initIDs";
// The beginnings of the symbols of those two.
inline constexpr std::string_view kAwtSymbolPrefixes =
    "Java_java_awt_ Java_sun_awt_ Java_sun_font_ Java_sun_java2d_ Java_sun_print_";

}  // namespace demi::jdk
