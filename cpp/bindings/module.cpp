// The extension module, and the test of which builds of it this processor can run.
#include "bindings/module.hpp"

#include "bindings/arrays.hpp"

#if defined(_M_X64)
#include <intrin.h>
#endif

namespace {

#if defined(_M_X64)
bool has_bits(int leaf, int reg, unsigned bits) {
  int registers[4];
  __cpuidex(registers, leaf, 0);
  return (static_cast<unsigned>(registers[reg]) & bits) == bits;
}
// The states 0x6 and 0xe6 are the YMM and the ZMM registers. Bit 27 is OSXSAVE, 12 FMA and 5 AVX2.
bool system_saves(unsigned state) {
  return has_bits(1, 2, 1u << 27) && (_xgetbv(0) & state) == state;
}
bool has_avx2() { return system_saves(0x6) && has_bits(1, 2, 1u << 12) && has_bits(7, 1, 1u << 5); }
bool has_avx512() { return system_saves(0xe6) && has_bits(7, 1, 0xc0030000u); }  // F, DQ, BW, VL
#elif defined(__x86_64__)
bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
bool has_avx512() {
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}
#else
bool has_avx2() { return false; }
bool has_avx512() { return false; }
#endif

}  // namespace

PYBIND11_MODULE(core, module) {
  pparc::translate_errors();
  pybind11::module_ models = module.def_submodule("models");
  pparc::bind_training(models);
  pparc::bind_pp_networks(models);
  pparc::bind_context(models);
  pparc::bind_recurrent(models);
  pparc::bind_analyser(models);
  pparc::bind_decoder(models);
  pparc::bind_lemmas(models);
  pparc::bind_subwords(models);
  pparc::bind_trees(models);
  pparc::bind_rows(models);
  pparc::bind_vocabulary(models);
  pparc::bind_arc_features(models);
  pybind11::module_ trees = module.def_submodule("trees");
  pparc::bind_dependency_tree(trees);
  pybind11::module_ text = module.def_submodule("text");
  pparc::text::bind_learnt_rules(text);
  pparc::text::bind_text(text);
  pybind11::module_ parser = module.def_submodule("parser");
  pparc::parser::bind_parser(parser);

  module.def("instruction_sets", [] {
    pybind11::list names;
    names.append("baseline");
    if (has_avx2()) names.append("avx2");
    if (has_avx2() && has_avx512()) names.append("avx512");
    return names;
  });
}
