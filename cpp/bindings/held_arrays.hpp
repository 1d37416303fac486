// A dictionary of NumPy arrays as the runtime reads them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bindings/arrays.hpp"
#include "runtime/arrays.hpp"

namespace pparc {

// Keeps the arrays alive for as long as their views are needed.
class HeldArrays {
 public:
  explicit HeldArrays(const pybind11::dict& arrays) {
    namespace py = pybind11;
    const std::map<std::string, std::string> types{
        {"<f4", "F32"}, {"<i4", "I32"}, {"|i1", "I8"}, {"|u1", "U8"}};
    for (const auto& [name, value] : arrays) {
      const py::array& array = held_.emplace_back(py::array::ensure(value, py::array::c_style));
      check(bool(array), "a part of the network is not an array");
      const auto type = types.find(array.dtype().attr("str").cast<std::string>());
      views_.add(py::str(name),
                 {type == types.end() ? "" : type->second,
                  {array.shape(), array.shape() + array.ndim()},
                  {static_cast<const std::byte*>(array.data()), size_t(array.nbytes())}});
    }
  }

  const runtime::NamedArrays& views() const { return views_; }

 private:
  std::vector<pybind11::array> held_;
  runtime::NamedArrays views_;
};

}  // namespace pparc
