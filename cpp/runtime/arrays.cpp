#include "runtime/arrays.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace pparc::runtime {
namespace {

constexpr float kLargestMagnitude = 1e4f;
constexpr int64_t kMostRows = 1 << 24, kWidestRow = 1 << 14;

}  // namespace

void NamedArrays::require(bool holds, const std::string& name, const std::string& finding) {
  if (!holds) throw std::invalid_argument("the network's array \"" + name + "\" " + finding);
}

const ArrayView& NamedArrays::find(const std::string& name, std::string_view type,
                                   size_t item_size) const {
  require(has(name), name, "is missing");
  const ArrayView& array = arrays_.at(name);
  require(array.type == type, name, "is not of type " + std::string(type));
  auto size = static_cast<double>(item_size);  // A product of integers might wrap around.
  for (const int64_t length : array.shape) size *= length < 0 ? NAN : static_cast<double>(length);
  require(size == static_cast<double>(array.bytes.size()), name, "does not fill its shape");
  return array;
}

template <class T>
std::vector<T> NamedArrays::copy(const std::string& name, std::string_view type,
                                 int64_t size) const {
  const auto bytes = find(name, type, sizeof(T)).bytes;
  std::vector<T> values(bytes.size() / sizeof(T));
  require(size == kAny || std::ssize(values) == size, name, "has the wrong size");
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(values.data()));
  return values;
}

std::vector<float> NamedArrays::floats(const std::string& name, int64_t size) const {
  auto values = copy<float>(name, "F32", size);
  require(std::ranges::all_of(values, [](float x) { return std::abs(x) <= kLargestMagnitude; }),
          name, "has a value that is too large or not a number");
  return values;
}

std::vector<int32_t> NamedArrays::integers(const std::string& name, int64_t size) const {
  return copy<int32_t>(name, "I32", size);
}

QuantisedMatrix NamedArrays::matrix(const std::string& name, int rows, int width) const {
  const auto& [type, shape, bytes] = find(name, "I8", 1);
  require(shape.size() == 2 && shape[0] <= kMostRows && 0 < shape[1] && shape[1] <= kWidestRow &&
              (rows == kAny || shape[0] == rows) && (width == kAny || shape[1] == width),
          name, "has the wrong shape");
  return {reinterpret_cast<const int8_t*>(bytes.data()), floats(name + ".scales", shape[0]),
          static_cast<int>(shape[0]), static_cast<int>(shape[1])};
}

std::span<const uint8_t> NamedArrays::flags(const std::string& name,
                                            std::vector<size_t> shape) const {
  const ArrayView& array = find(name, "U8", 1);
  require(array.shape == std::vector<int64_t>(shape.begin(), shape.end()), name,
          "has the wrong shape");
  return {reinterpret_cast<const uint8_t*>(array.bytes.data()), array.bytes.size()};
}

std::vector<std::string_view> NamedArrays::strings(const std::string& name) const {
  const auto bytes = find(name, "U8", 1).bytes;
  std::string_view rest(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  require(rest.empty() || rest.back() == '\0', name, "does not end with a zero byte");
  std::vector<std::string_view> found;
  for (; !rest.empty(); rest.remove_prefix(found.back().size() + 1)) {
    require(std::ssize(found) < kMostRows, name, "has too many strings");
    found.emplace_back(rest.data());
  }
  return found;
}

}  // namespace pparc::runtime
