# JNI is compiled against the JDK's own header, so that its tables cannot differ from what hosts expect. That of any
# supported JDK will do.
find_path(DEMI_JNI_INCLUDE jni.h HINTS ${DEMI_JAVA_HOME}/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT DEMI_JNI_INCLUDE)
  message(FATAL_ERROR "There is no jni.h. Install a JDK 17, 21 or 25, such as Debian's default-jdk-headless, "
                      "or name one with -DDEMI_JAVA_HOME.")
endif()
target_include_directories(demi_runtime SYSTEM PRIVATE ${DEMI_JNI_INCLUDE} ${DEMI_JNI_INCLUDE}/linux)

# Gives a target the names that libraries expect of libjvm.so: see runtime/jni/libjvm/.
function(demi_export_as_libjvm target)
  set(versions ${PROJECT_SOURCE_DIR}/cmake/libjvm.map)
  target_sources(${target} PRIVATE runtime/jni/libjvm/hotspot_names.cpp)
  target_link_options(${target} PRIVATE LINKER:--version-script=${versions})
  file(READ ${PROJECT_SOURCE_DIR}/cmake/hotspot_functions.txt text)
  string(REGEX MATCHALL "JVM_[A-Za-z0-9_]+" names "${text}")
  if(EXISTS ${DEMI_JAVA_HOME}/lib/libjava.so)
    file(STRINGS ${DEMI_JAVA_HOME}/lib/libjava.so more REGEX "^JVM_[A-Za-z0-9_]+$")
    list(APPEND names ${more})
  endif()
  list(REMOVE_DUPLICATES names)
  list(REMOVE_ITEM names JVM_IsStaticallyLinked)
  list(TRANSFORM names REPLACE ".+" "LINKER:--defsym=\\0=JVM_Unsupported")
  target_link_options(${target} PRIVATE ${names})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${versions})
endfunction()

# See runtime/jni/libjvm/forwarders.cpp. It lies in a folder beside libdemi.so, where no search for libjvm.so looks.
set(DEMI_LIBJVM_FOLDER demi-jni)
add_library(demi_libjvm SHARED runtime/jni/libjvm/forwarders.cpp)
target_include_directories(demi_libjvm PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(demi_libjvm SYSTEM PRIVATE ${DEMI_JNI_INCLUDE} ${DEMI_JNI_INCLUDE}/linux)
set(library_folder ${PROJECT_BINARY_DIR})
if(CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  set(library_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endif()
set_target_properties(demi_libjvm PROPERTIES OUTPUT_NAME jvm
                      LIBRARY_OUTPUT_DIRECTORY ${library_folder}/${DEMI_LIBJVM_FOLDER})
demi_export_as_libjvm(demi_libjvm)
set(DEMI_LIBRARY_NAME libdemi.so.${PROJECT_VERSION_MAJOR})
target_compile_definitions(demi_libjvm PRIVATE DEMI_LIBRARY_NAME="${DEMI_LIBRARY_NAME}")
set_source_files_properties(runtime/jni/libjvm/forwarders.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)
# A host may close it while the VM, which stays loaded, still has libraries to open.
target_link_options(demi_libjvm PRIVATE LINKER:-z,nodelete,--as-needed)
set_source_files_properties(runtime/jni/invocation/libjvm_name.cpp PROPERTIES
                            COMPILE_DEFINITIONS DEMI_LIBJVM_FOLDER="${DEMI_LIBJVM_FOLDER}")

# Debian keeps JNI libraries in a folder that is named after the architecture.
set_source_files_properties(runtime/natives/internal/system_props.cpp PROPERTIES
                            COMPILE_DEFINITIONS DEMI_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
