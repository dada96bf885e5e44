function(demi_fuzzer name function)
  add_executable(fuzz_${name} entry.cpp ${ARGN})
  target_compile_definitions(fuzz_${name} PRIVATE DEMI_FUZZ_TARGET=${function})
  target_link_libraries(fuzz_${name} PRIVATE demi_core)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

demi_fuzzer(class_file fuzzClassFile class_file.cpp)
demi_fuzzer(image fuzzImage image.cpp)
demi_fuzzer(jasmin fuzzJasmin jasmin.cpp class_file.cpp)

# Named one by one, which spares building the whole runtime with the sanitizers.
set(option_sources launcher/command_line launcher/argument_text launcher/environment options/vm_options
                   options/log_options options/foreign_options)
list(TRANSFORM option_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/runtime/\\0.cpp")
demi_fuzzer(options fuzzOptions options.cpp ${option_sources})

add_executable(toy_image toy_image.cpp)
target_link_libraries(toy_image PRIVATE demi_core)
