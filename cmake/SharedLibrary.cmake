# libdemi.so, which hosts know as demi::demi.
include(GNUInstallDirs)

add_library(libdemi SHARED runtime/api/shared_library.cpp)
add_library(demi::demi ALIAS libdemi)
set_target_properties(libdemi PROPERTIES OUTPUT_NAME demi EXPORT_NAME demi VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_include_directories(libdemi INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

target_link_libraries(libdemi PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,demi_runtime> demi_allocator)
add_dependencies(libdemi demi_libjvm)

# mimalloc defines malloc and operator new. Named after the libraries that also do, it replaces neither. They are
# options because CMake would drop them from the list of libraries, as implied.
target_link_options(libdemi PRIVATE LINKER:--push-state,--no-as-needed,-lstdc++,-lc,--pop-state)

# mimalloc runs code whenever a thread ends, so the library must stay loaded after dlclose.
target_link_options(libdemi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map
                                    LINKER:--wrap=stderr LINKER:-z,nodelete)
if(NOT DEMI_SANITIZE)
  target_link_options(libdemi PRIVATE LINKER:--no-undefined)
endif()
