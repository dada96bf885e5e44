# Boots the JDK once, and links its module system into the launcher and the library: see
# runtime/loader/saved_modules.h. A cross build cannot run what it makes, and goes without.
if(CMAKE_CROSSCOMPILING OR NOT DEMI_JAVA_HOME)
  return()
endif()

add_executable(module_saver runtime/module_saver/main.cpp)
target_link_libraries(module_saver PRIVATE demi_runtime)

set(saved_modules ${PROJECT_BINARY_DIR}/generated/saved_modules.cpp)
add_custom_command(OUTPUT ${saved_modules} COMMAND module_saver ${saved_modules} ${DEMI_JAVA_HOME}
                   DEPENDS module_saver ${DEMI_JAVA_HOME}/lib/modules COMMENT "Saving the JDK's modules" VERBATIM)

add_library(demi_saved_modules OBJECT ${saved_modules})
target_include_directories(demi_saved_modules PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(demi_saved_modules PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
foreach(target demi libdemi)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:demi_saved_modules>)
endforeach()
