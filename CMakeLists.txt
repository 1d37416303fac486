cmake_minimum_required(VERSION 3.21)
project(pparc LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(native_isas baseline avx2 avx512)
else()
  set(native_isas baseline)
endif()
set(PPARC_ISAS "${native_isas}" CACHE STRING "Instruction sets to build: baseline;avx2;avx512")
set(PPARC_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
option(PPARC_WERROR "Treat warnings as errors" OFF)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

if(MSVC)
  set(common_flags /W3 /bigobj)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  set(common_flags -Wall -Wextra -fno-math-errno)
  set(avx2_flags -mavx2 -mfma)
  # GCC 12 warns about the deliberately undefined registers in its own AVX-512 headers.
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                   $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
endif()

function(add_extension name)
  pybind11_add_module(${name} NO_EXTRAS ${ARGN})
  target_include_directories(${name} PRIVATE cpp)
  target_compile_options(${name} PRIVATE ${common_flags})
  target_link_libraries(${name} PRIVATE Eigen3::Eigen Threads::Threads)
  set_target_properties(${name} PROPERTIES COMPILE_WARNING_AS_ERROR ${PPARC_WERROR})
  if(PPARC_SANITIZE)
    target_compile_options(${name} PRIVATE -fsanitize=${PPARC_SANITIZE} -fno-sanitize-recover=all
                                           -O1 -g1)
    target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE -fsanitize=${PPARC_SANITIZE})
  endif()
  install(TARGETS ${name} DESTINATION pparc/_native)
endfunction()

add_extension(cpu cpp/bindings/cpu.cpp)

set(models_bindings cpp/bindings/bind_training.cpp cpp/bindings/bind_context.cpp
                    cpp/bindings/bind_pp_networks.cpp)
file(GLOB_RECURSE models_sources CONFIGURE_DEPENDS cpp/math/*.cpp cpp/models/*.cpp)
list(APPEND models_sources ${models_bindings})
file(GLOB_RECURSE parser_sources CONFIGURE_DEPENDS cpp/parser/*.cpp)
list(APPEND parser_sources cpp/bindings/bind_parser.cpp cpp/bindings/bind_decoders.cpp)

# The models' bindings do no arithmetic, and would take most of the build's time.
if(NOT MSVC)
  set_source_files_properties(${models_bindings} PROPERTIES COMPILE_OPTIONS -O1)
endif()

# One module per instruction set: linked together, they would share Eigen's inline kernels, and the
# baseline could end up running AVX code.
foreach(isa IN LISTS PPARC_ISAS)
  foreach(part models parser)
    if(${part}_sources)
      add_extension(${part}_${isa} ${${part}_sources})
      target_compile_definitions(${part}_${isa} PRIVATE PPARC_MODULE=${part}_${isa})
      target_compile_options(${part}_${isa} PRIVATE ${${isa}_flags})
    endif()
  endforeach()
endforeach()
