# Turns CUDA on for this machine's GPU, or for sm_90 where there is none.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  set(architecture 90)
  if(capability MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "GPU architectures to compile for")
endif()

if(NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin REQUIRED)
endif()
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
link_directories(${CUDAToolkit_LIBRARY_DIR}) # CMake cuts its own idea of this path at a space.

# wideload_cuda_program(NAME SOURCE...): an executable that uses the library.
function(wideload_cuda_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE wideload::wideload wideload_warnings)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
endfunction()

# wideload_use_gemm(TARGET [OPTIONS_ONLY]): links wideload::gemm, or takes only its compiler options. Those add sm_90a,
# beside which code for sm_90 would never run, so that is left out.
function(wideload_use_gemm target)
  if(ARGN STREQUAL OPTIONS_ONLY)
    target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:wideload::gemm,INTERFACE_COMPILE_OPTIONS>)
  else()
    target_link_libraries(${target} PRIVATE wideload::gemm)
  endif()
  if(CMAKE_CUDA_ARCHITECTURES STREQUAL 90)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF)
  endif()
endfunction()

find_program(WIDELOAD_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})

# wideload_cuda_test(NAME SOURCE...): the same with GoogleTest and tests/support. Its tests also run under memcheck and
# racecheck, but for those that are meant to trap, and those too large for a sanitizer.
function(wideload_cuda_test name)
  wideload_cuda_program(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
  set(memcheck_filter -*Trap.*:*Huge.*)
  # The last three test cuBLAS's kernels. Racecheck reports one of them, and takes minutes over the others.
  # Every program must keep a test, since the sanitizer fails on one that never calls CUDA.
  set(racecheck_filter
      ${memcheck_filter}:*Large*:UnitFlags.*Legacy*:*KeepsPartialSums*:GemmOnGpu/1.Any*:*FloatsAreExact*)
  foreach(tool memcheck racecheck)
    add_test(NAME ${tool}_${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/sanitize ${WIDELOAD_SANITIZER} ${tool}
                                          $<TARGET_FILE:${name}> ${${tool}_filter})
    set_tests_properties(${tool}_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS sanitizer)
  endforeach()
endfunction()
