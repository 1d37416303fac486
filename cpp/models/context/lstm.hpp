// A bidirectional LSTM layer over sentences laid end to end, with no padding.
#pragma once

#include "math/tape.hpp"

namespace pparc {

class BiLstm {
 public:
  static constexpr Index kUnitMultiple = 16;  // Each gate then fills whole SIMD registers.

  BiLstm(Layout& layout, const std::string& name, Index inputs, Index units);

  // The part of the gates that depends only on the input, and not on the recurrent state.
  Node gates(Tape& tape, Node inputs) const { return tape.linear(inputs, gates_); }

  // Word i takes row `rows[i]` of `gates`; in training, a row of its own. `starts` holds each
  // sentence's first word, then the number of words. Gives 2 · units columns.
  Node run(Tape& tape, Node gates, const Indices& rows, const Indices& starts) const;

 private:
  Linear gates_;  // input, forget, output and cell gates; forwards, then backwards
  ParameterBlock recurrent_[2];
};

}  // namespace pparc
