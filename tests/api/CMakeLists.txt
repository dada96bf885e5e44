# These are clients of libdemi.so, as a user's program is.
demi_java_classes(guest java/Guest.java)
demi_java_classes(plugin java/Plugin.java)
demi_java_classes(reach java/Reach.java)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(api_test ${sources})
add_dependencies(api_test guest_java plugin_java reach_java)
demi_group_by_folder(api_test)
target_include_directories(api_test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(api_test PRIVATE doctest_main demi::demi ${CMAKE_DL_LIBS})
target_compile_options(api_test PRIVATE -O0)
target_compile_definitions(api_test PRIVATE DEMI_GUEST_CLASSES="${CMAKE_CURRENT_BINARY_DIR}/guest"
                                            DEMI_REACH_CLASSES="${CMAKE_CURRENT_BINARY_DIR}/reach"
                                            DEMI_PLUGIN_CLASSES="${CMAKE_CURRENT_BINARY_DIR}/plugin")
if(CMAKE_CROSSCOMPILING)
  # qemu has a thread of its own in the process, and aborts when a forked child starts one.
  set(not_under_qemu "--test-case-exclude=destroying a busy VM*,a forked child*")
endif()
add_test(NAME api COMMAND api_test ${not_under_qemu})
set_tests_properties(api PROPERTIES TIMEOUT 600)

add_executable(plugin_host ${PROJECT_SOURCE_DIR}/examples/embedding/plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE demi::demi)
target_compile_options(plugin_host PRIVATE -O0)
set_target_properties(plugin_host PROPERTIES CXX_STANDARD 17)
if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME plugin_host COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/plugin_host_test.py $<TARGET_FILE:plugin_host>
                                    ${DEMI_JAVAC})
endif()
