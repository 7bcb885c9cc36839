# The Python package: its sources, the extension, the headers and the wideload command, as the component `python`.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)

set(in_package COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY wideload DESTINATION . ${in_package} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION wideload ${in_package})
install(TARGETS wideload DESTINATION wideload/bin ${in_package})
if(WIDELOAD_KERNELS)
  add_subdirectory(core)
endif()

if(WIDELOAD_TESTS)
  set(site ${PROJECT_BINARY_DIR}/site)
  add_test(NAME python_install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component python --prefix ${site})
  set_tests_properties(python_install PROPERTIES FIXTURES_SETUP python_package)
  file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/python/test_*.py)
  foreach(script IN LISTS scripts)
    get_filename_component(stem ${script} NAME_WE)
    add_test(NAME python_${stem} COMMAND Python::Interpreter -m pytest -q -rs -p no:cacheprovider ${script})
    # pytest exits with 5 where a whole file is skipped.
    set_tests_properties(python_${stem} PROPERTIES FIXTURES_REQUIRED python_package SKIP_RETURN_CODE 5
      ENVIRONMENT_MODIFICATION "PYTHONPATH=set:${site};PATH=path_list_append:${PROJECT_BINARY_DIR}")
  endforeach()
endif()
