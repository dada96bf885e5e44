# With CMAKE_UNITY_BUILD, compiles each folder of a target as one file.
function(demi_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(REPLACE "/" "_" group ${folder})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the library demi_NAME from every source file under the folder NAME.
function(demi_floor name)
  cmake_parse_arguments(FLOOR "" "EXCLUDE" "LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/*.cpp)
  foreach(pattern IN LISTS FLOOR_EXCLUDE DEMI_LEFT_OUT)
    list(FILTER sources EXCLUDE REGEX "${pattern}")
  endforeach()
  add_library(demi_${name} STATIC ${sources})
  demi_group_by_folder(demi_${name})
  target_include_directories(demi_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(demi_${name} PUBLIC ${FLOOR_LINKS})
endfunction()

# Has a release build make the given folders of a floor small rather than fast.
function(demi_optimize_for_size floor)
  foreach(folder ${ARGN})
    string(REPLACE "/" "_" group ${floor}/${folder})
    set_source_files_properties(${PROJECT_BINARY_DIR}/CMakeFiles/demi_${floor}.dir/Unity/unity_${group}_cxx.cxx
                                PROPERTIES COMPILE_OPTIONS "${DEMI_FOR_SIZE}")
  endforeach()
endfunction()
