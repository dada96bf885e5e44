find_package(doctest REQUIRED)

add_library(doctest_main OBJECT doctest_main.cpp)
target_link_libraries(doctest_main PUBLIC doctest::doctest)
target_compile_definitions(doctest_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# One executable per floor, linked against that floor and those below it only.
foreach(floor core codecache gc compiler runtime)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${floor}/*.cpp)
  list(JOIN DEMI_LEFT_OUT "|" left_out)
  list(FILTER sources EXCLUDE REGEX "/${DEMI_OTHER_CPU}/|${left_out}|/safepoint_checks_test")
  if(NOT (DEMI_SOCKETS AND DEMI_PROCESSES AND DEMI_FOREIGN))
    list(FILTER sources EXCLUDE REGEX /missing_natives_test)
  endif()
  if(sources)
    add_executable(${floor}_test ${sources})
    demi_group_by_folder(${floor}_test)
    target_link_libraries(${floor}_test PRIVATE doctest_main demi_${floor})
    # Tests are long and run once, so optimizing them costs more than it saves.
    target_compile_options(${floor}_test PRIVATE -O0)
    add_test(NAME ${floor} COMMAND ${floor}_test)
  endif()
endforeach()

# `./dev test` repeats the tests with this label for each JDK, which it names in JAVA_HOME.
set_tests_properties(runtime PROPERTIES LABELS jdk)
target_compile_definitions(runtime_test PRIVATE DEMI_NATIVES_PAGE="${PROJECT_SOURCE_DIR}/docs/natives.md")

# These checks exist only with assertions, so their test compiles the little that it needs of core/ anew.
set(checked_sources base/check.cpp base/descriptors.cpp base/format.cpp base/os_memory.cpp model/execution_stack.cpp
                    model/handle.cpp model/safepoint_checks.cpp)
list(TRANSFORM checked_sources PREPEND ${PROJECT_SOURCE_DIR}/core/)
add_executable(safepoint_checks_test core/safepoint_checks_test.cpp ${checked_sources})
target_include_directories(safepoint_checks_test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(safepoint_checks_test PRIVATE doctest_main fmt_headers Threads::Threads)
target_compile_options(safepoint_checks_test PRIVATE -O0 -UDEMI_ASSERTIONS -DDEMI_ASSERTIONS=1)
add_test(NAME safepoint_checks COMMAND safepoint_checks_test)

add_test(NAME links COMMAND ${PROJECT_SOURCE_DIR}/tools/check_links.py ${PROJECT_BINARY_DIR} ${CMAKE_NM})

add_executable(assemble assemble.cpp)
target_link_libraries(assemble PRIVATE demi_core)
target_compile_options(assemble PRIVATE -O0)

# In a cross build, that JDK's javac is for the other CPU.
if(NOT CMAKE_CROSSCOMPILING)
  set(javac_folder ${DEMI_JAVA_HOME}/bin)
endif()
find_program(DEMI_JAVAC javac HINTS ${javac_folder} REQUIRED)

# Makes the target NAME_java, which compiles one Java file into the folder NAME. Any further arguments are
# javac's options.
function(demi_java_classes name source)
  set(options ${ARGN})
  if(NOT options)
    set(options --release 17)
  endif()
  add_custom_command(OUTPUT ${name}/stamp DEPENDS ${source}
                     COMMAND ${DEMI_JAVAC} ${options} -d ${name} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
                     COMMAND ${CMAKE_COMMAND} -E touch ${name}/stamp)
  add_custom_target(${name}_java DEPENDS ${name}/stamp)
endfunction()

add_subdirectory(api)
add_subdirectory(hosts)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench/embedding ${PROJECT_BINARY_DIR}/bench/embedding)
endif()

option(DEMI_FUZZ "Build the libFuzzer targets, which need clang" OFF)
if(DEMI_FUZZ)
  add_subdirectory(fuzz)
endif()
