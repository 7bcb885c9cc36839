find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME docs
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py $<TARGET_FILE:wideload> ${CMAKE_CUDA_COMPILER})
