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

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(_core PRIVATE wideload_products wideload_moves wideload_warnings)

install(TARGETS _core DESTINATION wideload ${in_package})
