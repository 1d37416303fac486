cmake_minimum_required(VERSION 3.21)
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(pparc VERSION ${version} LANGUAGES CXX)

# Older compilers lack parts of C++20, and would fail halfway through the build.
set(least_GNU 11)
set(least_Clang 14)
set(least_AppleClang 15)
set(least_MSVC 19.30)
set(least "${least_${CMAKE_CXX_COMPILER_ID}}")
if(least AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS least)
  message(FATAL_ERROR "pparc needs ${CMAKE_CXX_COMPILER_ID} ${least} or later, and this is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler.")
endif()

option(PPARC_PYTHON "Build the Python package's parts, and not libpparc alone" ${PROJECT_IS_TOP_LEVEL})
option(PPARC_INSTALL "Install libpparc with its header, model and packages" ${PROJECT_IS_TOP_LEVEL})
option(PPARC_WERROR "Treat warnings as errors" OFF)
option(PPARC_UNITY "Compile each part as one file. Off is quicker while editing" ON)
set(PPARC_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PPARC_WERROR})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

if(MSVC)
  add_compile_options(/W3 /bigobj /utf-8)
else()
  add_compile_options(-Wall -Wextra -fno-math-errno)
  add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")  # With no build type, build for release.
  set(small_flags -O2)                               # for parts whose inner loops are elsewhere
  # GCC 12 warns about the deliberately undefined registers in its own AVX-512 headers.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(undefined_register_flags -Wno-maybe-uninitialized -Wno-uninitialized)
  endif()
endif()
if(PPARC_SANITIZE)
  set(sanitizer_flags -fsanitize=${PPARC_SANITIZE} -fno-sanitize-recover=all -O1 -g1
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PPARC_SANITIZE})
endif()

# An object library of the sources in some folders of cpp/.
function(add_part name flags)
  list(TRANSFORM ARGN REPLACE ".+" "cpp/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX entry_point.cpp)
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${PPARC_UNITY})
  target_include_directories(${name} PRIVATE cpp)
  target_compile_options(${name} PRIVATE ${flags} ${sanitizer_flags})
endfunction()

# These two are compiled once, and linked into both the library and the extension.
include(cpp/runtime/runtime.cmake)
include(cpp/text/text.cmake)

include(cpp/capi/library.cmake)
if(PPARC_PYTHON)
  include(cpp/bindings/extension.cmake)
endif()
