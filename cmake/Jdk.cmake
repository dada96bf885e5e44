# The JDK that Demi is built against, and falls back on when it is told of none: the one that JAVA_HOME names, or
# else that of the `java` on the PATH, or else the newest that is installed.

# Sets `release` to 17, 21 or 25, or to 0 if the folder holds no JDK that Demi can be built against.
function(demi_release_of home)
  set(release 0)
  if(EXISTS ${home}/release AND EXISTS ${home}/lib/modules AND EXISTS ${home}/include/jni.h)
    file(STRINGS ${home}/release version REGEX "^JAVA_VERSION=")
    if(version MATCHES "\"(17|21|25)[.\"-]")
      set(release ${CMAKE_MATCH_1})
    endif()
  endif()
  set(release ${release} PARENT_SCOPE)
endfunction()

function(demi_find_jdk)
  find_program(java_program java NO_CACHE)
  set(beside_java "")
  if(java_program)
    file(REAL_PATH ${java_program} java_program)
    get_filename_component(beside_java ${java_program}/../.. ABSOLUTE)
  endif()

  set(newest "")
  set(newest_release 0)
  file(GLOB installed /usr/lib/jvm/*)
  foreach(home IN LISTS installed)
    demi_release_of(${home})
    if(release GREATER newest_release)
      set(newest ${home})
      set(newest_release ${release})
    endif()
  endforeach()

  foreach(home $ENV{JAVA_HOME} ${beside_java} ${newest})
    demi_release_of(${home})
    if(release)
      # A folder that `demi --make-jdk` has made stands for the JDK that it links to.
      if(EXISTS ${home}/.demi-jdk)
        file(READ_SYMLINK ${home}/lib/modules modules)
        get_filename_component(home ${modules}/../.. ABSOLUTE)
      endif()
      file(REAL_PATH ${home} home)
      set(DEMI_JAVA_HOME ${home} CACHE PATH "The JDK to use when JAVA_HOME names none" FORCE)
      return()
    elseif(home STREQUAL "$ENV{JAVA_HOME}")
      message(WARNING "JAVA_HOME=${home} is not a JDK 17, 21 or 25, so the build looks for another")
    endif()
  endforeach()
endfunction()

if(NOT DEMI_JAVA_HOME)
  demi_find_jdk()
endif()

set_source_files_properties(runtime/options/java_home.cpp PROPERTIES
                            COMPILE_DEFINITIONS DEMI_JAVA_HOME="${DEMI_JAVA_HOME}")
