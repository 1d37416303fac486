#include "runtime/encoders/subword_embedding.hpp"

#include <algorithm>

#include "runtime/layer.hpp"
#include "runtime/subwords/subword_tokenizer.hpp"

namespace pparc::runtime {
namespace {

constexpr int kValuesPerByte = 4;

}  // namespace

SubwordEmbedding::SubwordEmbedding(const NamedArrays& arrays, int n_subwords)
    : positions_(arrays.matrix("positions")),
      casings_(arrays.matrix("casings", kCasings, width())),
      has_two_bits_(arrays.has("subword_codes")),
      subwords_(has_two_bits_ ? arrays.matrix("subword_codes", NamedArrays::kAny,
                                              padded(width(), kValuesPerByte) / kValuesPerByte)
                              : arrays.matrix("subword_vectors", NamedArrays::kAny, width())) {
  NamedArrays::require(subwords_.rows >= n_subwords, "subword_vectors", "has too few rows");
}

void SubwordEmbedding::write(int subword, int position, int casing, float* to) const {
  std::fill_n(to, row_length(width()), 0.f);
  positions_.add_row(position, to);
  casings_.add_row(casing, to);
  if (has_two_bits_) {
    add_two_bit_row(subword, to);
  } else {
    subwords_.add_row(subword, to);
  }
}

// The lowest two bits of the bytes hold the first quarter of the row, and so on.
void SubwordEmbedding::add_two_bit_row(int subword, float* __restrict to) const {
  const int8_t* __restrict bytes = subwords_.row(subword);
  const float scale = subwords_.scales[subword];
  for (int quarter = 0; quarter < kValuesPerByte; ++quarter) {
    const int first = quarter * subwords_.width, count = std::min(subwords_.width, width() - first);
    for (int i = 0; i < count; ++i) {
      to[first + i] += scale * (static_cast<float>(bytes[i] >> 2 * quarter & 3) - 1.5f);
    }
  }
}

}  // namespace pparc::runtime
