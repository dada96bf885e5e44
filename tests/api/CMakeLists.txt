# These are clients of libdemi.so, as a user's program is.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
if(NOT DEMI_PROCESSES)
  list(FILTER sources EXCLUDE REGEX /processes_test)
endif()
if(NOT DEMI_FOREIGN)
  list(FILTER sources EXCLUDE REGEX /foreign_test)
endif()
add_executable(api_test ${sources})

set(Memory_options -XDignore.symbol.file --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
                   --add-exports=java.base/sun.nio.ch=ALL-UNNAMED -source 17 -target 17)
file(GLOB guests CONFIGURE_DEPENDS java/*.java)
foreach(guest ${guests})
  cmake_path(GET guest STEM class)
  string(TOLOWER ${class} folder)
  string(TOUPPER ${class} macro)
  demi_java_classes(${folder} java/${class}.java ${${class}_options})
  add_dependencies(api_test ${folder}_java)
  target_compile_definitions(api_test PRIVATE DEMI_${macro}_CLASSES="${CMAKE_CURRENT_BINARY_DIR}/${folder}")
endforeach()

add_library(reach MODULE reach_library.cpp)
set_target_properties(reach PROPERTIES LIBRARY_OUTPUT_DIRECTORY reach)
add_dependencies(api_test reach)

demi_group_by_folder(api_test)
target_include_directories(api_test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(api_test PRIVATE doctest_main demi::demi ${CMAKE_DL_LIBS})
target_compile_options(api_test PRIVATE -O0)
if(CMAKE_CROSSCOMPILING)
  # qemu has a thread of its own in the process, and aborts when a forked child starts one. It has no seccomp. Nor
  # can it make a second view of a mapping, so a bus error cannot be covered, and the code cache is a file.
  string(JOIN "," cases "destroying a busy VM*" "a forked child*" "a sandbox that refuses newer*" "*a bus error*"
         "a child*" "descriptors have a limit*" "growing a file past*" "the VM's own files raise*")
  set(not_under_qemu "--test-case-exclude=${cases}")
endif()
add_test(NAME api COMMAND api_test ${not_under_qemu})
set_tests_properties(api PROPERTIES TIMEOUT 600 LABELS jdk)

add_executable(plugin_host ${PROJECT_SOURCE_DIR}/examples/embedding/plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE demi::demi)
target_compile_options(plugin_host PRIVATE -O0)
set_target_properties(plugin_host PROPERTIES CXX_STANDARD 17)
if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME plugin_host COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/plugin_host_test.py $<TARGET_FILE:plugin_host>
                                    ${DEMI_JAVAC})
  set_tests_properties(plugin_host PROPERTIES LABELS jdk)
endif()
