// The kernels, over the registers of any instruction set.
//
// Each build includes this with an `Isa` of internal linkage. No kernel may call an inline function
// from elsewhere, such as std::max: the linker would keep just one build's copy of it.
#pragma once

#include "runtime/kernels/attention.hpp"
#include "runtime/kernels/products.hpp"

namespace pparc::runtime {

template <class Isa>
constexpr Kernels kernels_for(const char* name) {
  return {.name = name,
          .quantise = RowLoops<Isa>::quantise,
          .multiply = Products<Isa>::multiply,
          .multiply_with_gelu = Products<Isa>::multiply_with_gelu,
          .multiply_floats = Products<Isa>::multiply_floats,
          .lstm_step = RowLoops<Isa>::lstm_step,
          .add_and_normalise = RowLoops<Isa>::add_and_normalise,
          .attend = Attention<Isa>::attend};
}

}  // namespace pparc::runtime
