// An affine map whose products are in 8 bits.
#pragma once

#include "runtime/arrays.hpp"
#include "runtime/kernels/buffer.hpp"
#include "runtime/kernels/kernels.hpp"

namespace pparc::runtime {

// The length in memory of a row of so many floats.
inline constexpr int row_length(int width) { return padded(width, kFloatMultiple); }

// Room for a layer's inputs as bytes.
class ByteBuffer {
 public:
  QuantisedRows reserve(int rows, int width) {
    return {values_.reserve(rows, row_length(width)), scales_.reserve(rows), rows,
            row_length(width)};
  }

 private:
  Buffer<uint8_t> values_;
  Buffer<float> scales_;
};

class Layer {
 public:
  Layer() = default;

  // The layers of these names as one, with their outputs side by side.
  Layer(const NamedArrays& arrays, const std::vector<std::string>& names, int inputs,
        const Kernels& kernels);

  // The length of a row of outputs, which is padded with zeros.
  int stride() const { return stride_; }

  // Where the outputs of one of the named layers begin, and how many they are.
  int first(int part) const { return edges_[part]; }
  int size(int part = 0) const { return edges_[part + 1] - edges_[part]; }

  // Throws std::invalid_argument unless that layer has so many outputs.
  void require_size(size_t outputs, int part = 0) const;

  // The inputs are rows of `row_length(inputs)` floats. `bias` replaces the layer's own. For
  // `backwards`, see `Kernels::multiply`.
  float* apply(const float* inputs, int rows, ByteBuffer& bytes, Buffer<float>& outputs,
               const float* bias = nullptr, bool backwards = false) const;

  // These take inputs that are already bytes.
  float* apply(QuantisedRows inputs, Buffer<float>& outputs) const;
  float* apply_with_gelu(QuantisedRows inputs, Buffer<float>& outputs) const;

 private:
  void add_rows(const QuantisedMatrix& matrix, int first);
  Panels panels() const {
    return {weights_.data(), scales_.data(), sums_.data(), row_length(inputs_), stride_};
  }

  const Kernels* kernels_ = nullptr;
  std::vector<std::string> names_;
  int inputs_ = 0, stride_ = 0;
  std::vector<int> edges_{0};
  Buffer<int8_t> weights_;
  Buffer<float> scales_, bias_;
  Buffer<int32_t> sums_;
};

}  // namespace pparc::runtime
