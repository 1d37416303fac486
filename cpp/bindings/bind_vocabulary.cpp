// From strings to their numbers in a vocabulary.
#include <optional>

#include "bindings/networks.hpp"

namespace pparc {
namespace {

using namespace py::literals;

Ints look_up(const py::list& keys, const py::dict& numbers, std::optional<int32_t> unknown) {
  constexpr Index kAhead = 8;
  Ints result(static_cast<Index>(keys.size()));
  int32_t* const to = result.mutable_data();
  for (Index i = 0, size = result.size(); i < size; ++i) {
    check(PyList_GET_SIZE(keys.ptr()) == size, "the keys changed during their look-up");
    if (i + kAhead < size) prefetch(PyList_GET_ITEM(keys.ptr(), i + kAhead));
    const auto key = py::reinterpret_borrow<py::object>(PyList_GET_ITEM(keys.ptr(), i));
    if (PyObject* const found = PyDict_GetItemWithError(numbers.ptr(), key.ptr())) {
      to[i] = static_cast<int32_t>(PyLong_AsLong(found));
      if (to[i] == -1 && PyErr_Occurred()) throw py::error_already_set();
    } else {
      if (PyErr_Occurred()) throw py::error_already_set();
      to[i] = unknown ? *unknown : numbers[key].cast<int32_t>();
    }
  }
  return result;
}

}  // namespace

void bind_vocabulary(py::module_& module) {
  module.def("look_up", &look_up, "keys"_a, "numbers"_a, "unknown"_a = py::none());
}

}  // namespace pparc
