# The extension behind the array functions.
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

add_library(wideload_moves STATIC conversions.cu copies.cu)
add_library(wideload_products STATIC products.cu)
wideload_use_gemm(wideload_products OPTIONS_ONLY) # The module calls the cuBLAS that the framework has loaded.
foreach(library wideload_moves wideload_products)
  set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON CUDA_VISIBILITY_PRESET hidden)
  target_link_libraries(${library} PUBLIC wideload::wideload PRIVATE wideload_warnings CUDA::cudart_static)
endforeach()

add_library(wideload_tensors STATIC torch/array.cpp torch/calls.cpp torch/gains.cpp torch/takeover.cpp)
set_target_properties(wideload_tensors PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_link_libraries(wideload_tensors PUBLIC wideload::wideload PRIVATE wideload_warnings CUDA::toolkit)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE module.cpp torch/bindings.cpp torch/device.cpp)
target_link_libraries(_core PRIVATE wideload_tensors wideload_products wideload_moves wideload_warnings)

if(WIDELOAD_TESTS) # The same code in front of PyTorch's kernels for the CPU, with loops in place of ours.
  nanobind_add_module(_cpu_core STABLE_ABI NB_SUPPRESS_WARNINGS torch/bindings.cpp
                      ${PROJECT_SOURCE_DIR}/tests/python/cpu_core.cpp)
  target_include_directories(_cpu_core PRIVATE .)
  target_link_libraries(_cpu_core PRIVATE wideload_tensors wideload_warnings CUDA::toolkit)
  set_target_properties(_cpu_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/site)
endif()

install(TARGETS _core DESTINATION wideload ${in_package})
