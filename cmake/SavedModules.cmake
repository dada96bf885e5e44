# Boots the JDK once, and links its module system into the launcher and the library: see
# runtime/loader/saved_modules.h. A cross build cannot run what it makes, and goes without.
if(CMAKE_CROSSCOMPILING OR NOT DEMI_JAVA_HOME)
  return()
endif()

add_executable(module_saver runtime/module_saver/main.cpp)
target_link_libraries(module_saver PRIVATE demi_runtime)

# Links the modules of the build's JDK, and of any others that follow, into a target. Those others may go away, so
# nothing depends on their files.
function(demi_save_modules target name)
  set(source ${PROJECT_BINARY_DIR}/generated/${name}.cpp)
  add_custom_command(OUTPUT ${source} COMMAND module_saver ${source} ${DEMI_JAVA_HOME} ${ARGN}
                     DEPENDS module_saver ${DEMI_JAVA_HOME}/lib/modules COMMENT "Saving the JDK's modules" VERBATIM)
  add_library(demi_${name} OBJECT ${source})
  target_include_directories(demi_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(demi_${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:demi_${name}>)
endfunction()

# The library stays small. The launcher is run with any JAVA_HOME, so it also gets one JDK of each release.
option(DEMI_SAVE_OTHER_JDKS "Let the launcher start quickly on the other JDKs that are installed" ON)
set(other_jdks "")
if(DEMI_SAVE_OTHER_JDKS)
  set(cache $ENV{XDG_CACHE_HOME})
  if(NOT cache)
    set(cache $ENV{HOME}/.cache)
  endif()
  foreach(release 17 21 25)
    foreach(place $ENV{JDK${release}_HOME} /usr/lib/jvm/java-${release}-openjdk-* ${cache}/demi-jdks/${release}/lib/jvm
                  /usr/lib/jvm/*-${release}-*)
      file(GLOB images CONFIGURE_DEPENDS ${place}/lib/modules)
      if(images)
        list(GET images 0 image)
        get_filename_component(home ${image}/../.. ABSOLUTE)
        file(REAL_PATH ${home} home)
        list(APPEND other_jdks ${home})
        break()
      endif()
    endforeach()
  endforeach()
  list(REMOVE_ITEM other_jdks ${DEMI_JAVA_HOME})
endif()

demi_save_modules(libdemi saved_modules)
demi_save_modules(demi launcher_modules ${other_jdks})
