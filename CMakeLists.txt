cmake_minimum_required(VERSION 3.21)
project(pparc LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(wide_isas avx2 avx512)
endif()
set(PPARC_ISAS "${wide_isas}" CACHE STRING "Instruction sets beside the baseline: avx2;avx512")
set(PPARC_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
option(PPARC_WERROR "Treat warnings as errors" OFF)
option(PPARC_UNITY "Compile each part as one file. Off is quicker while editing" ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PPARC_WERROR})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

if(MSVC)
  add_compile_options(/W3 /bigobj /utf-8)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  add_compile_options(-Wall -Wextra -fno-math-errno)
  set(bindings_flags -O1)  # they do no arithmetic
  set(models_flags -O2)    # their loops are in cpp/simd
  set(avx2_flags -mavx2 -mfma)
  # GCC 12 warns about the deliberately undefined registers in its own AVX-512 headers.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(undefined_register_flags -Wno-maybe-uninitialized -Wno-uninitialized)
  endif()
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                   ${undefined_register_flags})
endif()
if(PPARC_SANITIZE)
  set(sanitizer_flags -fsanitize=${PPARC_SANITIZE} -fno-sanitize-recover=all -O1 -g1
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PPARC_SANITIZE})
endif()

# Compiles the sources of some folders of cpp/.
function(add_part name flags)
  list(TRANSFORM ARGN REPLACE ".+" "cpp/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX entry_point.cpp)
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${PPARC_UNITY})
  target_include_directories(${name} PRIVATE cpp)
  target_compile_options(${name} PRIVATE ${flags} ${sanitizer_flags})
  target_link_libraries(${name} PRIVATE Eigen3::Eigen Threads::Threads)
endfunction()

include(cpp/runtime/runtime.cmake)
add_part(bindings "${bindings_flags}" bindings)
target_link_libraries(bindings PRIVATE pybind11::module)
add_part(parser "" parser)

# The tokeniser needs only the standard library. Its tables are written during the build.
add_part(text "${models_flags}" text)
file(GLOB text_tables CONFIGURE_DEPENDS cpp/text/tables/*.*)
set(english_words ${PROJECT_SOURCE_DIR}/python/pparc/text/english_words.txt)
add_custom_command(
  OUTPUT text_tables.cpp
  COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/cpp/text/tables/make_tables.py
          ${english_words} text_tables.cpp
  DEPENDS ${text_tables} ${english_words})
target_sources(text PRIVATE ${PROJECT_BINARY_DIR}/text_tables.cpp)

add_part(models "${models_flags}" math models)

# Only cpp/simd gains from wider instructions. Each of its builds is linked with the parts above
# into a module of its own, so the baseline module holds no instruction that a processor may lack.
set(isas baseline ${PPARC_ISAS})
list(REMOVE_DUPLICATES isas)
foreach(isa IN LISTS isas)
  add_part(simd_${isa} "${${isa}_flags}" simd)
  pybind11_add_module(core_${isa} NO_EXTRAS cpp/bindings/entry_point.cpp)
  target_compile_definitions(core_${isa} PRIVATE PPARC_MODULE=core_${isa})
  target_link_libraries(core_${isa} PRIVATE bindings text parser models runtime simd_${isa})
  install(TARGETS core_${isa} DESTINATION pparc/_native)
endforeach()
