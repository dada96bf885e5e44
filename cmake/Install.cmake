# What `cmake --install` and `cpack` deliver. The installed tree may be moved.
install(TARGETS demi_libjvm DESTINATION ${CMAKE_INSTALL_LIBDIR}/${DEMI_LIBJVM_FOLDER})
# A project that builds Demi as a part of itself gets only what its program needs to run.
if(NOT PROJECT_IS_TOP_LEVEL)
  install(TARGETS libdemi LIBRARY NAMELINK_SKIP)
  return()
endif()

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/demi)
install(TARGETS demi)
install(TARGETS libdemi EXPORT demi)
install(DIRECTORY include/ TYPE INCLUDE)
# The pages link to ../examples, so the two folders stay side by side.
install(DIRECTORY docs examples TYPE DOC)

# The library's interface depends on nothing, so its target is the whole package.
install(EXPORT demi NAMESPACE demi:: FILE demi-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(demi-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/demi-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/demi.pc.in demi.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/demi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Demi project")
set(CPACK_PACKAGE_DESCRIPTION "Runs Java programs, from the command line or inside a C or C++ host.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "openjdk-25-jre-headless | openjdk-21-jre-headless | openjdk-17-jre-headless")
# The JRE depends on the libraries that Java2D needs, but only suggests fonts.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core)
include(CPack)
