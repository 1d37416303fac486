// A transformer's input for one subword: the sum of its own vector, its position's and its
// casing's.
#pragma once

#include "runtime/arrays.hpp"

namespace pparc::runtime {

class SubwordEmbedding {
 public:
  // The arrays must outlive it.
  SubwordEmbedding(const NamedArrays& arrays, int n_subwords);

  int width() const { return positions_.width; }
  int n_positions() const { return positions_.rows; }

  // Writes `row_length(width())` floats.
  void write(int subword, int position, int casing, float* to) const;

 private:
  void add_two_bit_row(int subword, float* to) const;

  QuantisedMatrix positions_, casings_;
  bool has_two_bits_;  // A large vocabulary's vectors have four values in each byte.
  QuantisedMatrix subwords_;
};

}  // namespace pparc::runtime
