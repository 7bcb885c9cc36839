find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
# The command ships in a wheel, so it takes fmt and toml++ as headers. Debian's toml++ target is a shared library.
find_path(WIDELOAD_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
add_library(wideload_checker STATIC ${sources})
target_include_directories(wideload_checker PUBLIC .)
target_include_directories(wideload_checker SYSTEM PRIVATE ${WIDELOAD_TOML_INCLUDE_DIR})
target_compile_features(wideload_checker PUBLIC cxx_std_20)
target_compile_definitions(wideload_checker PRIVATE WIDELOAD_VERSION="${PROJECT_VERSION}")
# GCC 12 sees an overlapping copy in every `"literal" + std::string` (GCC bug 105329).
target_compile_options(wideload_checker PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
target_link_libraries(wideload_checker
  PUBLIC Threads::Threads
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json wideload_warnings)
# What support/format.cpp has to instantiate differs from one version to the next.
if(fmt_VERSION_MAJOR EQUAL 9)
  get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(wideload_checker SYSTEM PUBLIC ${fmt_headers})
else()
  target_link_libraries(wideload_checker PUBLIC fmt::fmt-header-only)
endif()

# These run once for each command, and are slow to optimise.
file(GLOB plumbing CONFIGURE_DEPENDS baseline/*.cpp cli/*.cpp input/*.cpp project/*.cpp report/*.cpp)
set_source_files_properties(${plumbing} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Og>)

# `wideload rule` prints the text of the docs, and `-p setup.py` runs the script.
foreach(path ${PROJECT_SOURCE_DIR}/docs/rules.md ${CMAKE_CURRENT_SOURCE_DIR}/project/torch_build.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  get_filename_component(name ${path} NAME)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
endforeach()
target_include_directories(wideload_checker PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(wideload main.cpp)
target_link_libraries(wideload PRIVATE wideload_checker wideload_warnings)
set_target_properties(wideload PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} EXPORT_NAME checker)
add_executable(wideload::checker ALIAS wideload)

# wideload looks beside itself for the tools that are not on PATH.
foreach(tool nvcc nvdisasm cuobjdump)
  find_program(WIDELOAD_${tool} ${tool} PATHS /usr/local/cuda/bin)
  if(WIDELOAD_${tool})
    file(CREATE_LINK ${WIDELOAD_${tool}} ${PROJECT_BINARY_DIR}/${tool} SYMBOLIC)
  endif()
endforeach()
