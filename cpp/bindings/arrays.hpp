// NumPy arrays at the boundary. Past these checks, the core trusts its input.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "simd/vector_ops.hpp"

namespace pparc {

// An argument of this type arrives contiguous, copied if need be; lossy casts are refused.
// Mark arrays that are written to `py::arg().noconvert()`, or the writes may go to a copy.
template <class T>
using Array = pybind11::array_t<T, pybind11::array::c_style>;

[[noreturn]] inline void refuse(const std::string& finding) {
  throw std::invalid_argument(finding);
}

inline void check(bool holds, std::string_view finding) {
  if (!holds) refuse(std::string(finding));
}

// Makes `check` raise pparc's InputError from this module's functions.
inline void translate_errors() {
  pybind11::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const std::invalid_argument& error) {
      pybind11::set_error(pybind11::module_::import("pparc.base.errors").attr("InputError"),
                          error.what());
    }
  });
}

// All of an array's values, which must number `size` unless that is negative.
template <class T>
std::span<const T> values(const Array<T>& array, const std::string& name, int64_t size = -1) {
  if (size >= 0 && array.size() != size) {
    refuse(name + " has " + std::to_string(array.size()) + " values, not " + std::to_string(size));
  }
  const void* data = static_cast<const pybind11::array&>(array).data();
  if (reinterpret_cast<uintptr_t>(data) % alignof(T) != 0) refuse(name + " is misaligned");
  return {array.data(), static_cast<size_t>(array.size())};
}

template <class T>
std::span<T> writable(Array<T>& array, const std::string& name, int64_t size = -1) {
  check(array.writeable(), name + " is read-only");
  return {array.mutable_data(), values(array, name, size).size()};
}

// Values in [low, high).
inline std::span<const int32_t> indices(const Array<int32_t>& array, const std::string& name,
                                        int64_t size, int64_t low, int64_t high) {
  const auto all = values(array, name, size);
  if (!std::ranges::all_of(all, [&](int32_t i) { return low <= i && i < high; })) {
    refuse(name + " has a value outside [" + std::to_string(low) + ", " + std::to_string(high) +
           ")");
  }
  return all;
}

// Where each of several runs starts among `total` items, and then `total`.
inline std::span<const int32_t> offsets(const Array<int32_t>& array, const std::string& name,
                                        int64_t total) {
  const auto all = values(array, name);
  check(!all.empty() && all.front() == 0 && all.back() == total && std::ranges::is_sorted(all),
        name + " must rise from 0 to " + std::to_string(total));
  return all;
}

inline std::span<const float> finite(const Array<float>& array, const std::string& name,
                                     int64_t size = -1) {
  const auto all = values(array, name, size);
  check(simd::is_finite(all.data(), std::ssize(all)), name + " has a value that is not finite");
  return all;
}

}  // namespace pparc
