find_package(doctest REQUIRED)

add_library(doctest_main OBJECT doctest_main.cpp)
target_link_libraries(doctest_main PUBLIC doctest::doctest)
target_compile_definitions(doctest_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# One executable per floor, linked against that floor and those below it only.
foreach(floor core codecache gc compiler runtime)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${floor}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/${DEMI_OTHER_CPU}/")
  if(sources)
    add_executable(${floor}_test ${sources})
    demi_group_by_folder(${floor}_test)
    target_link_libraries(${floor}_test PRIVATE doctest_main demi_${floor})
    # Tests are long and run once, so optimizing them costs more than it saves.
    target_compile_options(${floor}_test PRIVATE -O0)
    add_test(NAME ${floor} COMMAND ${floor}_test)
  endif()
endforeach()

add_executable(assemble assemble.cpp)
target_link_libraries(assemble PRIVATE demi_core)
target_compile_options(assemble PRIVATE -O0)

option(DEMI_FUZZ "Build the libFuzzer targets, which need clang" OFF)
if(DEMI_FUZZ)
  add_subdirectory(fuzz)
endif()
