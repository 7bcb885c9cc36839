find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(checker_test ${sources})
set_target_properties(checker_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
target_compile_options(checker_test PRIVATE -O1)
target_link_libraries(checker_test PRIVATE wideload_checker wideload_warnings GTest::gmock_main)
add_test(NAME checker_unit COMMAND checker_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(stem ${script} NAME_WE)
  string(REPLACE test_ checker_ name ${stem})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest --verbose ${stem}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped="
                       ENVIRONMENT "WIDELOAD=$<TARGET_FILE:wideload>;WIDELOAD_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()

# The examples and the benchmark are slow to compile, so they are checked as they were built.
if(WIDELOAD_PROGRAMS)
  file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/[0-9]*.cu)
  list(TRANSFORM examples REPLACE ".*/([^/]*)\\.cu$" "$<TARGET_FILE:example_\\1>")
  add_test(NAME checker_on_wideload COMMAND wideload check ${examples} $<TARGET_FILE:wideload-bench>)
endif()

# Needs Clang; docs/checker-accuracy.md has the command.
add_executable(checker_fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(checker_fuzzer PRIVATE wideload_checker wideload_warnings)
target_link_options(checker_fuzzer PRIVATE -fsanitize=fuzzer)

add_executable(analysis_time ${PROJECT_SOURCE_DIR}/bench/checker/analysis_time.cpp)
target_link_libraries(analysis_time PRIVATE wideload_checker wideload_warnings)
set_target_properties(analysis_time PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(checker_dump dump.cpp)
target_link_libraries(checker_dump PRIVATE wideload_checker wideload_warnings)
set_target_properties(checker_dump PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
