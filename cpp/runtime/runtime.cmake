# The object library `pparc_runtime`, which needs neither Python nor Eigen.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS cpp/runtime/*.cpp)
list(FILTER runtime_sources EXCLUDE REGEX "runtime/(file|kernels)/[^/]*$")
add_library(pparc_runtime OBJECT ${runtime_sources} cpp/runtime/kernels/dispatch.cpp)
set_target_properties(pparc_runtime PROPERTIES UNITY_BUILD ${PPARC_UNITY})
target_include_directories(pparc_runtime PRIVATE cpp)
# Without fused multiply-adds, every instruction set gives the same bits.
target_compile_options(pparc_runtime PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-ffp-contract=off>
                       ${sanitizer_flags})

function(add_kernels name)
  set(source cpp/runtime/kernels/${name}.cpp)
  target_sources(pparc_runtime PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES
                              COMPILE_OPTIONS "${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("int main() { return __x86_64__ + __GNUC__; }" PPARC_X86_KERNELS)
check_cxx_source_compiles("int main() { return __aarch64__ + __GNUC__; }" PPARC_ARM_KERNELS)
add_kernels(plain)
if(PPARC_X86_KERNELS)
  target_compile_definitions(pparc_runtime PRIVATE PPARC_X86_KERNELS)
  add_kernels(avx2 -mavx2)
  add_kernels(avx_vnni -mavx2 -mavxvnni)
  add_kernels(avx512_vnni -mavx512f -mavx512vnni ${undefined_register_flags})
elseif(PPARC_ARM_KERNELS)
  target_compile_definitions(pparc_runtime PRIVATE PPARC_ARM_KERNELS)
  add_kernels(dot_product -march=armv8.2-a+dotprod)
endif()
