// How a model sees words. A row of the table may belong to a word type or to one token.
#pragma once

#include "math/parameters.hpp"
#include "simd/vector_ops.hpp"

namespace pparc {

// Rows of zeros and ones that extend vectors.
struct BinaryFeatures {
  void write(Index row, float* __restrict to) const {
    const uint8_t* __restrict from = data + row * width;
    for (Index i = 0; i < width; ++i) to[i] = from[i];
  }

  const uint8_t* data = nullptr;
  Index width = 0;
};

struct WordInputs {
  static constexpr Index kPrefetchDistance = 6;

  // Word -1, and a word of row -1, are zeros. Relearning moves a vector by a row of `shifts`.
  void write(Index word, Parameters parameters, ParameterBlock shifts, float* to) const {
    if (word >= 0 && rows[word] >= 0) {
      std::copy_n(table + rows[word] * dim, dim, to);
    } else {
      std::fill_n(to, dim, 0.0f);
    }
    if (is_relearned(word, shifts)) simd::add(to, parameters.row(shifts, slots[word]), dim);
  }

  // A large table is not in the cache, so loops ask for each word a few turns before they write it.
  PPARC_PREFETCHER void prefetch(Index word) const {
    if (word >= 0 && rows[word] >= 0) pparc::prefetch(table + rows[word] * dim, dim);
  }

  void backward(Index word, const float* grad, Gradient& gradient, ParameterBlock shifts) const {
    if (is_relearned(word, shifts)) simd::add(gradient.row(shifts, slots[word]), grad, dim);
  }

  bool is_relearned(Index word, ParameterBlock shifts) const {
    return word >= 0 && slots[word] >= 0 && slots[word] < shifts.rows;
  }

  const float* table;
  Index dim;
  Indices rows, slots;  // per word: its row of the table, and of the shifts
};

}  // namespace pparc
