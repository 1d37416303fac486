// A network's named arrays, as docs/formats.md lists them. They are views: the caller owns the
// bytes. Whatever is asked for is checked, and a misfit throws std::invalid_argument.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pparc::runtime {

struct ArrayView {
  std::string type;  // as safetensors names it: "F32", "I32", "I8" or "U8"
  std::vector<int64_t> shape;
  std::span<const std::byte> bytes;  // need not be aligned
};

// Rows of bytes, each of which stands for itself times its row's scale.
struct QuantisedMatrix {
  const int8_t* row(int number) const { return values + static_cast<size_t>(number) * width; }

  void add_row(int number, float* __restrict to) const {
    const int8_t* __restrict bytes = row(number);
    const float scale = scales[number];
    for (int i = 0, end = width; i < end; ++i) to[i] += scale * bytes[i];
  }

  const int8_t* values;
  std::vector<float> scales;
  int rows, width;
};

class NamedArrays {
 public:
  static constexpr int kAny = -1;

  void add(std::string name, ArrayView array) { arrays_[std::move(name)] = std::move(array); }
  bool has(const std::string& name) const { return arrays_.contains(name); }

  // Floats are finite, and too small for any product of the network to overflow.
  std::vector<float> floats(const std::string& name, int64_t size = kAny) const;
  std::vector<int32_t> integers(const std::string& name, int64_t size = kAny) const;

  // The arrays `name` and `name.scales`.
  QuantisedMatrix matrix(const std::string& name, int rows = kAny, int width = kAny) const;

  // An array of this shape, with a byte for each answer of yes or no.
  std::span<const uint8_t> flags(const std::string& name, std::vector<size_t> shape) const;

  // An array of UTF-8 in which each string ends with a zero byte.
  std::vector<std::string_view> strings(const std::string& name) const;

  static void require(bool holds, const std::string& name, const std::string& finding);

 private:
  const ArrayView& find(const std::string& name, std::string_view type, size_t item_size) const;
  template <class T>
  std::vector<T> copy(const std::string& name, std::string_view type, int64_t size) const;

  std::map<std::string, ArrayView> arrays_;
};

}  // namespace pparc::runtime
