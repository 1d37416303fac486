// An affine map whose products are in 8 bits.
#pragma once

#include "runtime/arrays.hpp"
#include "runtime/kernels/buffer.hpp"
#include "runtime/kernels/kernels.hpp"

namespace pparc::runtime {

class Layer {
 public:
  // Room for a layer's inputs as bytes.
  struct Scratch {
    Buffer<uint8_t> values;
    Buffer<float> scales;
  };

  Layer() = default;

  // The layers of these names as one, with their outputs side by side.
  Layer(const NamedArrays& arrays, const std::vector<std::string>& names, int inputs);

  // The length of a row of outputs, which is padded with zeros.
  int stride() const { return stride_; }

  // Where the outputs of one of the named layers begin, and how many they are.
  int first(int part) const { return edges_[part]; }
  int size(int part) const { return edges_[part + 1] - edges_[part]; }

  // `bias` replaces the layer's own. For `backwards`, see `Kernels::multiply`.
  float* apply(const Kernels& kernels, const float* inputs, int rows, Scratch& scratch,
               Buffer<float>& outputs, const float* bias = nullptr, bool backwards = false) const;

 private:
  int inputs_ = 0, stride_ = 0;
  std::vector<int> edges_{0};
  Buffer<int8_t> weights_;
  Buffer<float> scales_, bias_;
  Buffer<int32_t> sums_;
};

}  // namespace pparc::runtime
