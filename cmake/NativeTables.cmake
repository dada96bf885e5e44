# Lists the tables of natives that a target's sources define (see runtime/natives/native.h), and adds the list to
# the target as one more source. A folder that the build leaves out is thus not in the list either.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(demi_list_native_tables target)
    get_target_property(sources ${target} SOURCES)
    set(list ${PROJECT_BINARY_DIR}/generated/native_tables.cpp)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    add_custom_command(OUTPUT ${list} COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -DLIST=${list} -P ${script}
                       DEPENDS ${sources} ${script} COMMENT "Listing the natives" VERBATIM)
    target_sources(${target} PRIVATE ${list})
    set_source_files_properties(${list} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

# The rest runs during the build, whenever a source has changed. It rewrites the list only if that differs.
foreach(source ${SOURCES})
  file(READ ${source} text)
  foreach(kind Natives Replacements)
    string(TOUPPER DEMI_${kind} macro)
    string(REGEX MATCHALL "\n[ \t]*${macro}\\([ \n]*[A-Za-z0-9]+" tables "${text}")
    list(TRANSFORM tables REPLACE ".*[( \n](.+)" "k\\1${kind}")
    foreach(table ${tables})
      string(APPEND declarations "extern const NativeClass ${table};\n")
      string(APPEND ${kind} "    &${table},\n")
    endforeach()
  endforeach()
endforeach()

file(CONFIGURE OUTPUT ${LIST} @ONLY CONTENT [[
// Written by cmake/NativeTables.cmake.
#include "runtime/vm/native_tables.h"

namespace demi {

@declarations@
constexpr std::initializer_list<const NativeClass*> kNatives{
@Natives@};
constexpr std::initializer_list<const NativeClass*> kReplacements{
@Replacements@};

constinit const NativeTables kNativeTables{.natives = kNatives, .replacements = kReplacements};

}  // namespace demi
]])
