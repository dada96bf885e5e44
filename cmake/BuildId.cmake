# Defines kBuildId of core/base/build_id.h, which ties a snapshot to the build that made it. The build runs this file
# as a script whenever a source has changed.
if(CMAKE_SCRIPT_MODE_FILE)
  file(STRINGS ${INPUTS} inputs ENCODING UTF-8)
  file(SHA256 ${SETTINGS} hashes)
  foreach(input ${inputs})
    file(SHA256 ${input} hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA256 hash ${hashes})
  string(SUBSTRING ${hash} 0 16 id)
  file(WRITE ${OUTPUT} "#include \"core/base/build_id.h\"\n\nconst uint64_t demi::kBuildId = 0x${id};\n")
  return()
endif()

function(demi_add_build_id target)
  set(inputs "")
  foreach(floor cmake core codecache gc compiler runtime)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${floor}/*)
    list(APPEND inputs ${files})
  endforeach()
  set(stem ${PROJECT_BINARY_DIR}/generated/build_id)
  list(JOIN inputs "\n" lines)
  file(CONFIGURE OUTPUT ${stem}.inputs CONTENT "@lines@\n" @ONLY)
  file(CONFIGURE OUTPUT ${stem}.settings CONTENT [[
@CMAKE_CXX_COMPILER_ID@ @CMAKE_CXX_COMPILER_VERSION@ @CMAKE_SYSTEM_PROCESSOR@ @CMAKE_BUILD_TYPE@ @CMAKE_CXX_FLAGS@
@DEMI_SANITIZE@ @DEMI_LEFT_OUT@
]] @ONLY)
  add_custom_command(OUTPUT ${stem}.cpp
                     COMMAND ${CMAKE_COMMAND} -DINPUTS=${stem}.inputs -DSETTINGS=${stem}.settings -DOUTPUT=${stem}.cpp
                             -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
                     DEPENDS ${inputs} ${stem}.inputs ${stem}.settings COMMENT "Naming this build" VERBATIM)
  set_source_files_properties(${stem}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${stem}.cpp)
endfunction()
