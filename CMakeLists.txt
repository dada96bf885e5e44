cmake_minimum_required(VERSION 3.25)
project(demi VERSION 0.1.0 DESCRIPTION "An embeddable mini-JVM" LANGUAGES CXX)

include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Floors.cmake)
include(cmake/NativeTables.cmake)
include(cmake/ReportPage.cmake)
include(cmake/Jdk.cmake)
include(cmake/BuildId.cmake)

demi_floor(core LINKS fmt_headers ZLIB::ZLIB Threads::Threads demi_allocator)
demi_add_build_id(demi_core)
demi_floor(codecache LINKS demi_core)
demi_floor(gc LINKS demi_codecache)
demi_floor(compiler LINKS demi_gc asmjit::asmjit EXCLUDE "/codegen/${DEMI_OTHER_CPU}/")
demi_floor(runtime LINKS demi_compiler ${CMAKE_DL_LIBS}
           EXCLUDE "/(launcher/(main|signals|allocator)|libjvm/.*|shared_library)\\.cpp$")
demi_list_native_tables(demi_runtime)
# These run once, or only when somebody looks. So does `invoke`, but with -Os g++ 12 and 14 both put a wrong word in
# the variant that holds a switch's label.
demi_optimize_for_size(core classfile/assembler)
demi_optimize_for_size(runtime boot_paths cancellation heap_dump jdk jni/invocation launcher natives/management
                       natives/reflect options snapshot tiering/inspection vm)
# This spends its time in other floors, which call Java and define classes.
demi_optimize_for_size(runtime api/values)
# These spend their time in the kernel or in zlib.
demi_optimize_for_size(runtime natives/files natives/io natives/net natives/nio natives/process natives/zip)
target_include_directories(demi_runtime PUBLIC include)
include(cmake/Jni.cmake)
target_compile_definitions(demi_runtime PUBLIC DEMI_VERSION="${PROJECT_VERSION}")
# Merging the handlers' tails, or sharing values among them, would undo the threading.
set_source_files_properties(runtime/interpreter/dispatch.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "-O2;$<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-fno-gcse;-fno-crossjumping;-fno-tree-vectorize;-falign-jumps>")

include(cmake/Launcher.cmake)
include(cmake/SharedLibrary.cmake)
include(cmake/Install.cmake)

if(DEMI_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
