# The executable `demi`, which has the VM linked in.
add_executable(demi runtime/launcher/main.cpp runtime/launcher/signals.cpp)
target_link_libraries(demi PRIVATE demi_runtime)
# Loading the shared C++ library would be a tenth of a short run.
target_link_options(demi PRIVATE -static-libstdc++ -static-libgcc)

# To JNI libraries it is libjvm.so: see runtime/jni/libjvm/forwarders.cpp.
demi_export_as_libjvm(demi)
target_link_options(demi PRIVATE LINKER:-soname,libjvm.so LINKER:--undefined=JNI_CreateJavaVM)
foreach(prefix JNI JVM jio)
  target_link_options(demi PRIVATE LINKER:--export-dynamic-symbol=${prefix}_*)
endforeach()

# Where --make-jdk finds the libraries that it copies.
include(GNUInstallDirs)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE runtime/launcher/jdk_folder.cpp PROPERTY COMPILE_DEFINITIONS
             DEMI_LIBRARIES_FROM_LAUNCHER="${lib_from_bin}" DEMI_LIBRARY_NAME="${DEMI_LIBRARY_NAME}"
             DEMI_LIBJVM_FOLDER="${DEMI_LIBJVM_FOLDER}")

if(NOT DEMI_SANITIZE)
  target_sources(demi PRIVATE runtime/launcher/allocator.cpp)
  target_include_directories(demi SYSTEM PRIVATE $<TARGET_PROPERTY:mimalloc,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(demi PRIVATE DEMI_MIMALLOC_NAME="$<TARGET_SONAME_FILE_NAME:mimalloc>")
  set_target_properties(demi PROPERTIES DEMI_OPENS_MIMALLOC ON)
  # CMake does this by itself only for a library that is linked.
  get_target_property(mimalloc_file mimalloc LOCATION)
  get_filename_component(mimalloc_folder ${mimalloc_file} DIRECTORY)
  if(NOT mimalloc_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    set_property(TARGET demi APPEND PROPERTY BUILD_RPATH ${mimalloc_folder})
  endif()
endif()
