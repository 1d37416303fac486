#include "runtime/layer.hpp"

#include <algorithm>
#include <cstring>

namespace pparc::runtime {
namespace {

constexpr int kMostOutputs = 1 << 15;

}  // namespace

Layer::Layer(const NamedArrays& arrays, const std::vector<std::string>& names, int inputs,
             const Kernels& kernels)
    : kernels_(&kernels), names_(names), inputs_(inputs) {
  for (const std::string& name : names) {
    const QuantisedMatrix matrix = arrays.matrix(name, NamedArrays::kAny, inputs);
    NamedArrays::require(matrix.rows <= kMostOutputs, name, "has too many rows");
    int8_t least = 0, greatest = 0;
    for (const int8_t weight : std::span(matrix.row(0), matrix.row(matrix.rows))) {
      least = std::min(least, weight), greatest = std::max(greatest, weight);
    }
    NamedArrays::require(-kLargestWeight <= least && greatest <= kLargestWeight, name,
                         "has a weight of more than 7 bits");

    const int first = edges_.back();
    stride_ = padded(edges_.emplace_back(first + matrix.rows), kPanelOutputs);
    std::ranges::copy(matrix.scales, scales_.reserve(stride_) + first);
    std::ranges::copy(arrays.floats(name + ".bias", matrix.rows), bias_.reserve(stride_) + first);
    add_rows(matrix, first);
  }
}

// Copies the matrix into the order of `Panels`, as the outputs from `first` on.
void Layer::add_rows(const QuantisedMatrix& matrix, int first) {
  const int depth = row_length(inputs_);
  int32_t* const sums = sums_.reserve(stride_);
  int8_t* const weights = weights_.reserve(stride_, depth);
  std::vector<int8_t> padded_row(depth);
  for (int row = 0; row < matrix.rows; ++row) {
    std::copy_n(matrix.row(row), inputs_, padded_row.begin());
    const size_t output = first + row, within = output % kPanelOutputs;
    int32_t sum = 0;
    for (const int8_t weight : padded_row) sum += weight;
    sums[output] = sum;
    int8_t* const to = weights + (output - within) * depth + within * kGroupInputs;
    for (int i = 0; i < depth; i += kGroupInputs) {
      std::memcpy(to + i * kPanelOutputs, &padded_row[i], kGroupInputs);
    }
  }
}

void Layer::require_size(size_t outputs, int part) const {
  NamedArrays::require(static_cast<size_t>(size(part)) == outputs, names_[part],
                       "has the wrong shape");
}

float* Layer::apply(const float* inputs, int rows, ByteBuffer& bytes, Buffer<float>& outputs,
                    const float* bias, bool backwards) const {
  const QuantisedRows quantised = bytes.reserve(rows, inputs_);
  kernels_->quantise(inputs, quantised.width, quantised);
  kernels_->multiply(quantised, panels(), bias ? bias : bias_.data(), backwards,
                     outputs.reserve(rows, stride_));
  return outputs.data();
}

float* Layer::apply(QuantisedRows inputs, Buffer<float>& outputs) const {
  kernels_->multiply(inputs, panels(), bias_.data(), false, outputs.reserve(inputs.count, stride_));
  return outputs.data();
}

float* Layer::apply_with_gelu(QuantisedRows inputs, Buffer<float>& outputs) const {
  kernels_->multiply_with_gelu(inputs, panels(), bias_.data(),
                               outputs.reserve(inputs.count, stride_));
  return outputs.data();
}

}  // namespace pparc::runtime
