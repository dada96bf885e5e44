find_package(asmjit REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# core/base/format.cpp compiles fmt's implementation once, so other files need only <fmt/core.h>.
add_library(fmt_headers INTERFACE)
target_include_directories(fmt_headers SYSTEM INTERFACE
                           $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

# The sanitizers do not see into mimalloc's blocks.
add_library(demi_allocator INTERFACE)
if(DEMI_SANITIZE)
  set_source_files_properties(core/base/arena.cpp runtime/api/shared_library.cpp
                              PROPERTIES COMPILE_DEFINITIONS DEMI_SYSTEM_ALLOCATOR)
else()
  find_package(mimalloc REQUIRED)
  # The launcher opens it by itself: see runtime/launcher/allocator.cpp.
  target_link_libraries(demi_allocator INTERFACE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:DEMI_OPENS_MIMALLOC>>>:mimalloc>)
endif()
