# One program for each file: some of them watch the host's memcpy by redefining it.
file(GLOB host_sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source IN LISTS host_sources)
  get_filename_component(name ${source} NAME_WE)
  wideload_host_test(${name} ${source})
endforeach()

file(GLOB gpu_sources CONFIGURE_DEPENDS *_gpu_test.cu)
foreach(source IN LISTS gpu_sources)
  get_filename_component(name ${source} NAME_WE)
  wideload_cuda_test(${name} ${source})
endforeach()
target_link_libraries(batch_host_test PRIVATE GTest::gmock)
target_link_libraries(view_test PRIVATE GTest::gmock)
target_link_libraries(product_host_test PRIVATE GTest::gmock)
wideload_use_gemm(gemm_gpu_test)
# As on an A100, whatever the card is.
target_link_libraries(ampere_gemm_gpu_test PRIVATE CUDA::cublas)
set_target_properties(ampere_gemm_gpu_test PROPERTIES CUDA_ARCHITECTURES 80-virtual)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME device_misuse
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/core/check_misuse.py
          ${CMAKE_CURRENT_SOURCE_DIR}/misuse/misuse.cu ${CMAKE_CUDA_COMPILER} -std=c++17
          -I${PROJECT_SOURCE_DIR}/include -arch=sm_90 -ptx)

if(TARGET wideload)
  add_test(NAME device_table_reads
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_table_reads.py ${PROJECT_BINARY_DIR}/cuobjdump
            $<TARGET_FILE:batch_gpu_test>)
  set_tests_properties(device_table_reads PROPERTIES ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR})
endif()

add_subdirectory(flags)
