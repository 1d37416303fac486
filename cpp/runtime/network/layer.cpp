#include "runtime/network/layer.hpp"

#include <algorithm>
#include <numeric>

namespace pparc::runtime {
namespace {

constexpr int kMostOutputs = 1 << 15;

}  // namespace

Layer::Layer(const NamedArrays& arrays, const std::vector<std::string>& names, int inputs)
    : inputs_(inputs) {
  for (const std::string& name : names) {
    const QuantisedMatrix matrix = arrays.matrix(name, NamedArrays::kAny, inputs);
    NamedArrays::require(inputs % kFloatMultiple == 0 && matrix.rows <= kMostOutputs, name,
                         "has the wrong shape");
    const bool fits = std::all_of(matrix.row(0), matrix.row(matrix.rows),
                                  [](int weight) { return std::abs(weight) <= kLargestWeight; });
    NamedArrays::require(fits, name, "has a weight of more than 7 bits");

    const int first = edges_.back();
    stride_ = padded(edges_.emplace_back(first + matrix.rows), kPanelOutputs);
    std::ranges::copy(matrix.scales, scales_.reserve(stride_) + first);
    std::ranges::copy(arrays.floats(name + ".bias", matrix.rows), bias_.reserve(stride_) + first);
    int32_t* const sums = sums_.reserve(stride_);
    int8_t* const weights = weights_.reserve(stride_, inputs);
    for (int row = 0; row < matrix.rows; ++row) {
      const size_t output = first + row, within = output % kPanelOutputs;
      sums[output] = std::accumulate(matrix.row(row), matrix.row(row + 1), 0);
      int8_t* const to = weights + (output - within) * inputs + within * kGroupInputs;
      for (int i = 0; i < inputs; i += kGroupInputs) {
        std::copy_n(matrix.row(row) + i, kGroupInputs, to + i * kPanelOutputs);
      }
    }
  }
}

float* Layer::apply(const Kernels& kernels, const float* inputs, int rows, Scratch& scratch,
                    Buffer<float>& outputs, const float* bias, bool backwards) const {
  const QuantisedRows bytes{scratch.values.reserve(rows, inputs_), scratch.scales.reserve(rows),
                            rows};
  kernels.quantise(inputs, inputs_, bytes);
  kernels.multiply(bytes, {weights_.data(), scales_.data(), sums_.data(), inputs_, stride_},
                   bias ? bias : bias_.data(), backwards, outputs.reserve(rows, stride_));
  return outputs.data();
}

}  // namespace pparc::runtime
