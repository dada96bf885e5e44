option(DEMI_ASSERTIONS "Check internal invariants" OFF)
option(DEMI_CONCURRENT_GC "Include the collector of -XX:+UseConcurrentGC" ON)
option(DEMI_SOCKETS "Include sockets, name look-up and network interfaces" ON)
option(DEMI_PROCESSES "Include child processes" ON)
option(DEMI_FOREIGN "Include the linker of java.lang.foreign" ON)
option(DEMI_TESTS "Build the unit tests" ${PROJECT_IS_TOP_LEVEL})
set(DEMI_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(DEMI_FOR_SIZE $<$<CONFIG:Release>:-Os>)
# Quick to compile, and quick enough to run Java.
set(CMAKE_CXX_FLAGS_CHECKED "-O1 -g1")
if(CMAKE_BUILD_TYPE STREQUAL "Checked")
  set(DEMI_ASSERTIONS ON)
endif()

# Compiling each source folder as one file takes a third of the time.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# There are none, and looking for them would rule out compiling a folder as one file.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The floors are compiled once, for the launcher and the shared library alike. With hidden symbols that costs
# the launcher nothing, and each link drops the sections that it does not use.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)

# Relocations are a twentieth of the library, and every start reads them all. Packing them needs glibc 2.36.
if(NOT CMAKE_CROSSCOMPILING)
  include(CheckCXXSourceRuns)
  block()
    set(CMAKE_REQUIRED_LINK_OPTIONS -pie LINKER:-z,pack-relative-relocs,--fatal-warnings)
    check_cxx_source_runs("int main() {}" DEMI_CAN_PACK_RELOCATIONS)
  endblock()
endif()
if(DEMI_CAN_PACK_RELOCATIONS)
  add_link_options(LINKER:-z,pack-relative-relocs)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(DEMI_OTHER_CPU x64)
else()
  set(DEMI_OTHER_CPU a64)
  add_compile_options(-march=x86-64-v2)
  # Padding would be a fortieth of the library. Loops keep theirs.
  add_compile_options("$<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-falign-functions=8;-fno-align-jumps>")
endif()

# An optional part is a folder. A build has either that, or the one file that stands in for it.
function(demi_optional_part option folder stand_in)
  if(${option})
    list(APPEND DEMI_LEFT_OUT "/${stand_in}\\.cpp$")
  else()
    list(APPEND DEMI_LEFT_OUT "/${folder}/")
  endif()
  return(PROPAGATE DEMI_LEFT_OUT)
endfunction()
demi_optional_part(DEMI_CONCURRENT_GC gc/concurrent gc/without_concurrent)
demi_optional_part(DEMI_SOCKETS runtime/natives/net runtime/natives/nio/without_sockets)
demi_optional_part(DEMI_PROCESSES runtime/natives/process runtime/natives/lang/without_processes)
demi_optional_part(DEMI_FOREIGN runtime/foreign runtime/natives/internal/without_foreign)

# Java's arithmetic rounds after every operation, and its heap is read at many types.
add_compile_options(-Wall -Wextra -Wshadow -Wno-invalid-offsetof -Wno-missing-field-initializers
                    -ffp-contract=off -fno-math-errno -fno-strict-aliasing)
# Since 13, g++ takes the Class that a temporary Handle leads to for a part of that Handle.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options(-Wno-dangling-reference)
endif()
# The stable_sort of libstdc++ 12 calls a function of its own that it has deprecated, and clang blames the caller.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_compile_options(-Wno-deprecated-declarations)
endif()
# A newer compiler's warnings must not stop the build of a project that only uses Demi.
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Werror)
endif()
add_compile_definitions(DEMI_ASSERTIONS=$<BOOL:${DEMI_ASSERTIONS}>)
if(DEMI_SANITIZE)
  add_compile_options(-fsanitize=${DEMI_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${DEMI_SANITIZE})
endif()
