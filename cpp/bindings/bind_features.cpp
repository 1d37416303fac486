// The two ends of a model: strings to ids, and probabilities to a parser's features.
#include <optional>

#include "bindings/networks.hpp"
#include "models/arc_features.hpp"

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

py::list features_of_arcs(const Ints& starts, const Bytes& classes, const Ints& dependents,
                          const Ints& runs, const Ints& heads, const Array<double>& probabilities,
                          const Floats& weights, const Array<double>& levels,
                          const Bytes& head_classes) {
  const Index n_words = classes.size();
  const ArcProposals arcs{offsets(starts, "starts", n_words),
                          indices(dependents, "dependents", runs.size() - 1, 0, n_words),
                          offsets(runs, "offsets", heads.size()),
                          indices(heads, "heads", -1, 0, n_words),
                          values(probabilities, "probabilities", heads.size()),
                          values(weights, "weights", dependents.size()),
                          values(classes, "classes")};
  check(std::ranges::none_of(arcs.probabilities, [](double p) { return std::isnan(p); }),
        "a probability is not a number");
  const auto [rows, edges] =
      arc_features(arcs, {values(levels, "levels"), values(head_classes, "head_classes")});
  py::list result;
  for (size_t s = 1; s < edges.size(); ++s) {
    const Index count = edges[s] - edges[s - 1];
    result.append(Ints({count, Index{3}}, count > 0 ? rows[edges[s - 1]].data() : nullptr));
  }
  return result;
}

}  // namespace

void bind_features(py::module_& module) {
  module.def("look_up", &look_up, "keys"_a, "numbers"_a, "unknown"_a = py::none());
  module.def("arc_features", &features_of_arcs, "starts"_a, "classes"_a, "dependents"_a,
             "offsets"_a, "heads"_a, "probabilities"_a, "weights"_a, "levels"_a, "head_classes"_a);
}

}  // namespace pparc
