find_package(Python3 REQUIRED COMPONENTS Interpreter)

# wideload_host_test(NAME SOURCE...): the host arms of the headers, compiled without nvcc, with their assertions
# on and under the sanitizers.
function(wideload_host_test name)
  add_executable(${name} ${ARGN})
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(${name} PRIVATE ${sanitize} -O0 -UNDEBUG)
  target_link_options(${name} PRIVATE ${sanitize})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE wideload::wideload wideload_warnings GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

wideload_host_test(core_host_test access_test.cpp math_test.cpp nvrtc_test.cpp operators_test.cpp pointer_test.cpp vec_test.cpp)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
target_compile_definitions(core_host_test PRIVATE
  WIDELOAD_INCLUDE="${PROJECT_SOURCE_DIR}/include" CUDA_INCLUDE="${cuda_include}"
  CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
# The target CUDA::nvrtc would bring in the driver, which a machine without a GPU lacks.
target_link_libraries(core_host_test PRIVATE ${CUDA_nvrtc_LIBRARY})
target_link_options(core_host_test PRIVATE LINKER:--disable-new-dtags) # So that NVRTC finds its builtins by our rpath.

# Built as PyTorch builds extensions: without the operators and conversions of half and bfloat16.
wideload_cuda_test(core_gpu_test access_gpu_test.cu neighbours_gpu_test.cu pointer_gpu_test.cu ptx_gpu_test.cu vec_gpu_test.cu)
target_compile_definitions(core_gpu_test PRIVATE
  __CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF2_OPERATORS__ __CUDA_NO_HALF_CONVERSIONS__
  __CUDA_NO_BFLOAT16_OPERATORS__ __CUDA_NO_BFLOAT162_OPERATORS__ __CUDA_NO_BFLOAT16_CONVERSIONS__)
target_compile_options(core_gpu_test PRIVATE -Xcompiler=-O0) # Only the kernels gain from optimising.

add_test(NAME core_layers
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py ${PROJECT_SOURCE_DIR}/include)

set(nvcc_flags -std=c++17 -I${PROJECT_SOURCE_DIR}/include)
add_test(NAME core_misuse
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_misuse.py
          ${CMAKE_CURRENT_SOURCE_DIR}/misuse/misuse.cu ${CMAKE_CUDA_COMPILER} ${nvcc_flags} -arch=sm_90 -ptx)

if(TARGET wideload)
  foreach(arch 75 80 90 100 120)
    if(arch LESS 100 OR CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.9)
      add_test(NAME core_widths_sm_${arch}
        COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_widths.py $<TARGET_FILE:wideload>
                ${CMAKE_CURRENT_SOURCE_DIR}/widths.cu sm_${arch} ${nvcc_flags} -DNDEBUG)
    endif()
  endforeach()
endif()
