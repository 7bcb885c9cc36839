find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cu)
wideload_cuda_program(wideload-bench main.cpp ${sources})
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # It times nothing, and CLI11 is slow to optimise.
set_target_properties(wideload-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(wideload-bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_include_directories(wideload-bench SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(wideload-bench PRIVATE CLI11::CLI11 fmt::fmt-header-only)
wideload_use_gemm(wideload-bench)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS permutations.tsv)
file(READ permutations.tsv permutations)
file(CONFIGURE OUTPUT permutations.inc CONTENT "R\"table(@permutations@)table\"" @ONLY)
target_include_directories(wideload-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(wideload-planning-time planning.cpp)
set_target_properties(wideload-planning-time PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(wideload-planning-time SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(wideload-planning-time PRIVATE wideload::wideload wideload_warnings)
