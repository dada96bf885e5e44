# JNI is compiled against the JDK's own header, so that its tables cannot differ from what hosts expect.
find_path(DEMI_JNI_INCLUDE jni.h HINTS ${DEMI_JAVA_HOME}/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT DEMI_JNI_INCLUDE)
  message(FATAL_ERROR "There is no jni.h. Install a JDK 17, such as Debian's openjdk-17-jdk-headless, "
                      "or name one with -DDEMI_JAVA_HOME.")
endif()
target_include_directories(demi_runtime SYSTEM PRIVATE ${DEMI_JNI_INCLUDE} ${DEMI_JNI_INCLUDE}/linux)

# Debian keeps JNI libraries in a folder that is named after the architecture.
set_source_files_properties(runtime/natives/internal/system_props.cpp PROPERTIES
                            COMPILE_DEFINITIONS DEMI_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
