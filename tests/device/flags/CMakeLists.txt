# The units come in this order on the link line, so the legacy one would get the others' functions.
wideload_cuda_test(flags_gpu_test flags_gpu_test.cu)
foreach(unit foreign_unit per_thread_unit legacy_unit)
  add_library(${unit} OBJECT unit.cu)
  target_compile_definitions(${unit} PRIVATE UNIT=${unit})
  target_compile_options(${unit} PRIVATE -Xcompiler=-O0,-ffunction-sections)
  target_link_libraries(${unit} PRIVATE wideload::wideload wideload_warnings)
  target_link_libraries(flags_gpu_test PRIVATE ${unit})
endforeach()
target_link_libraries(flags_gpu_test PRIVATE CUDA::cublas)
set_target_properties(foreign_unit PROPERTIES CUDA_ARCHITECTURES 75-real)
target_compile_options(per_thread_unit PRIVATE --default-stream=per-thread)

add_test(NAME device_linkage
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_linkage.py $<TARGET_OBJECTS:legacy_unit>)
