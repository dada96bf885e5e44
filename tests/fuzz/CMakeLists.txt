function(demi_fuzzer name function)
  add_executable(fuzz_${name} entry.cpp ${ARGN})
  target_compile_definitions(fuzz_${name} PRIVATE DEMI_FUZZ_TARGET=${function})
  target_link_libraries(fuzz_${name} PRIVATE demi_core)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

demi_fuzzer(class_file fuzzClassFile class_file.cpp)
demi_fuzzer(image fuzzImage image.cpp)
demi_fuzzer(jasmin fuzzJasmin jasmin.cpp class_file.cpp)

demi_fuzzer(options fuzzOptions options.cpp)
target_link_libraries(fuzz_options PRIVATE demi_runtime)

add_executable(toy_image toy_image.cpp)
target_link_libraries(toy_image PRIVATE demi_core)
