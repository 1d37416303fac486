// The safetensors format: the length of a JSON header in eight bytes, the header, and the arrays.
#pragma once

#include "runtime/arrays.hpp"
#include "runtime/file/json.hpp"

namespace pparc::runtime {

struct Safetensors {
  static constexpr size_t kStartBytes = 9;

  // Whether a file of `size` bytes can have this format, given its first `kStartBytes`.
  static bool can_start_with(std::string_view start, uint64_t size);

  // Throws std::invalid_argument unless the arrays fill the rest of the file, end to end.
  explicit Safetensors(std::string_view file);

  Json metadata;
  std::map<std::string, ArrayView> arrays;  // They point into the file.
};

// How NumPy spells a type, such as "<f4", which ends with its size in bytes.
std::string_view numpy_type(std::string_view type);

}  // namespace pparc::runtime
