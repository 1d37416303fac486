# Python's extension modules, one for each instruction set.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(wide_isas avx2 avx512)
endif()
set(PPARC_ISAS "${wide_isas}" CACHE STRING "Instruction sets beside the baseline: avx2;avx512")

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

if(MSVC)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  set(bindings_flags -O1)  # they do no arithmetic
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                   ${undefined_register_flags})
endif()

function(add_extension_part name flags)
  add_part(${name} "${flags}" ${ARGN})
  target_link_libraries(${name} PRIVATE Eigen3::Eigen Threads::Threads)
endfunction()

add_extension_part(bindings "${bindings_flags}" bindings)
target_link_libraries(bindings PRIVATE pybind11::module)
add_extension_part(parser "" parser)
add_extension_part(models "${small_flags}" math models)

# Only cpp/simd gains from wider instructions. Each of its builds is linked with the parts above
# into a module of its own, so the baseline module holds no instruction that a processor may lack.
set(isas baseline ${PPARC_ISAS})
list(REMOVE_DUPLICATES isas)
foreach(isa IN LISTS isas)
  add_extension_part(simd_${isa} "${${isa}_flags}" simd)
  pybind11_add_module(core_${isa} NO_EXTRAS cpp/bindings/entry_point.cpp)
  target_compile_definitions(core_${isa} PRIVATE PPARC_MODULE=core_${isa})
  target_link_libraries(core_${isa} PRIVATE bindings parser models simd_${isa} pparc_runtime
                                            pparc_text)
  install(TARGETS core_${isa} DESTINATION pparc/_native)
endforeach()
