cmake_minimum_required(VERSION 3.22)
project(wideload VERSION 0.1.0 LANGUAGES CXX)

option(WIDELOAD_CHECKER "Build the wideload command" ${PROJECT_IS_TOP_LEVEL})
option(WIDELOAD_PROGRAMS "Build the library's examples, benchmark and tests" ${PROJECT_IS_TOP_LEVEL})
option(WIDELOAD_TESTS "Build the tests of whatever else is built" ${PROJECT_IS_TOP_LEVEL})
option(WIDELOAD_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(WIDELOAD_PYTHON "Build the Python package, which holds the command too" OFF)
option(WIDELOAD_KERNELS "Give that package its array functions, which need nvcc" ON)
option(WIDELOAD_WERROR "Treat warnings as errors" OFF)

add_library(wideload_headers INTERFACE)
add_library(wideload::wideload ALIAS wideload_headers)
target_include_directories(wideload_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(wideload_headers INTERFACE cxx_std_17 cuda_std_17)

# wl::gemm alone needs cuBLAS: call find_package(CUDAToolkit) before linking this.
add_library(wideload_gemm INTERFACE)
add_library(wideload::gemm ALIAS wideload_gemm)
target_link_libraries(wideload_gemm INTERFACE wideload_headers CUDA::cublas)
# Its Hopper kernels need a target of their own, which other cards ignore.
set(hopper --generate-code=arch=compute_90a$<COMMA>code=sm_90a)
target_compile_options(wideload_gemm INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${hopper}>)
target_link_options(wideload_gemm INTERFACE $<DEVICE_LINK:${hopper}>)

set_target_properties(wideload_headers PROPERTIES EXPORT_NAME wideload)
set_target_properties(wideload_gemm PROPERTIES EXPORT_NAME gemm)
include(cmake/check.cmake)

if(NOT WIDELOAD_CHECKER AND NOT WIDELOAD_PROGRAMS)
  if(WIDELOAD_INSTALL)
    include(cmake/install.cmake)
  endif()
  return()
endif()

list(APPEND CMAKE_PROGRAM_PATH ${PROJECT_SOURCE_DIR}/.tools/nvidia/cu13/bin) # Filled by scripts/setup.
include(cmake/warnings.cmake)

if(WIDELOAD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

if(WIDELOAD_CHECKER)
  add_subdirectory(checker)
  if(WIDELOAD_TESTS)
    add_subdirectory(tests/checker)
  endif()
endif()

if(WIDELOAD_INSTALL)
  include(cmake/install.cmake)
  if(WIDELOAD_CHECKER AND WIDELOAD_TESTS)
    add_subdirectory(tests/install)
  endif()
endif()

if(WIDELOAD_PROGRAMS OR (WIDELOAD_PYTHON AND WIDELOAD_KERNELS))
  include(cmake/cuda.cmake)
endif()

if(WIDELOAD_PYTHON)
  add_subdirectory(python)
endif()

if(WIDELOAD_PROGRAMS)
  add_subdirectory(examples)
  add_subdirectory(bench)
  if(WIDELOAD_TESTS)
    add_subdirectory(tests/core)
    add_subdirectory(tests/group)
    add_subdirectory(tests/device)
    if(WIDELOAD_CHECKER)
      add_subdirectory(tests/docs)
    endif()
  endif()
endif()
