demi_java_classes(greedy Greedy.java)
add_executable(greedy_host greedy_host.cpp)
add_dependencies(greedy_host greedy_java)
target_link_libraries(greedy_host PRIVATE demi::demi)
target_compile_options(greedy_host PRIVATE -O0)

# It measures the resident size, of which an emulator or a sanitizer would be the larger part.
if(NOT CMAKE_CROSSCOMPILING AND NOT DEMI_SANITIZE)
  foreach(seed 1 2 3)
    add_test(NAME greedy_guest_${seed} COMMAND greedy_host ${CMAKE_CURRENT_BINARY_DIR}/greedy ${seed})
    set_tests_properties(greedy_guest_${seed} PROPERTIES TIMEOUT 600 LABELS jdk)
  endforeach()
endif()
