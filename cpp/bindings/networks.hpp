// What the bindings of the PP models share.
#pragma once

#include <pybind11/stl.h>

#include "bindings/arrays.hpp"
#include "bindings/interrupt.hpp"
#include "bindings/module.hpp"
#include "models/training_loop.hpp"
#include "models/word_inputs.hpp"

namespace pparc {

namespace py = pybind11;

using Ints = Array<int32_t>;
using Floats = Array<float>;
using Bytes = Array<uint8_t>;

// Index arrays are copied, so nothing that Python does later can undo their checks.
template <class T>
std::vector<T> copied(std::span<const T> all) {
  return {all.begin(), all.end()};
}

inline Index bounded(Index value, const std::string& name, Index low, Index high) {
  check(low <= value && value <= high, name + " must be from " + std::to_string(low) + " to " +
                                           std::to_string(high) + ", not " + std::to_string(value));
  return value;
}

inline constexpr Index kMostWidth = 1 << 15, kMostRows = INT32_MAX;

inline int thread_count(int threads) {
  return static_cast<int>(bounded(threads, "threads", 1, 256));
}

inline float dropout_rate(float rate) {
  check(0 <= rate && rate < 1, "dropout must be at least 0 and below 1");
  return rate;
}

inline ConstDense matrix_of(const Floats& array, const std::string& name, Index cols = -1) {
  check(array.ndim() == 2 && (cols < 0 || array.shape(1) == cols), name + " has the wrong shape");
  return {values(array, name).data(), array.shape(0), array.shape(1)};
}

inline BinaryFeatures bits_of(const Bytes& array, const std::string& name, Index rows) {
  check(array.ndim() == 2 && array.shape(0) == rows, name + " has the wrong shape");
  return {array.data(), array.shape(1)};
}

inline constexpr Index kLongestSentence = 1 << 13;  // a batch's squared lengths must fit in 32 bits

inline Indices starts_of(const Ints& array, Index n_words) {
  const auto all = offsets(array, "starts", n_words);
  const auto too_long = [](Index start, Index end) { return end - start > kLongestSentence; };
  check(std::ranges::adjacent_find(all, too_long) == all.end(), "a sentence is too long");
  return copied(all);
}

inline Index squared_lengths(const Indices& starts) {
  Index total = 0;
  for (size_t s = 1; s < starts.size(); ++s) {
    total += (starts[s] - starts[s - 1]) * (starts[s] - starts[s - 1]);
  }
  return total;
}

// Runs of candidates, none of them empty.
inline Indices runs_of(const Ints& array, Index n_runs, Index total) {
  const auto all = offsets(array, "offsets", total);
  check(std::ssize(all) == n_runs + 1, "offsets must have one value more than there are PPs");
  check(std::ranges::adjacent_find(all) == all.end(), "a PP has no candidate");
  return copied(all);
}

inline WordInputs words_of(const Floats& table, const Ints& rows, const Ints& slots) {
  const ConstDense matrix = matrix_of(table, "table");
  WordInputs words{matrix.data(), matrix.cols(),
                   copied(indices(rows, "rows", -1, -1, matrix.rows())),
                   copied(indices(slots, "slots", rows.size(), -1, kMostRows))};
  std::vector<bool> seen(matrix.rows());
  for (const int32_t row : words.rows) {
    if (row < 0 || seen[row]) continue;
    seen[row] = true;
    check(simd::is_finite(row_of(matrix, row), words.dim),
          "a word's vector has a value that is not finite");
  }
  return words;
}

// A core structure, with the arrays that it points into.
template <class Data>
struct Held : Data {
  std::vector<py::array> arrays;
};

// An objective, with the Python objects that it refers to. `keep_alive<0, N>` would say the same,
// but crashes pybind11 3.1 when an argument has the wrong type.
struct HeldObjective {
  template <class... Owners>
  HeldObjective(std::unique_ptr<Objective> objective, const Owners&... owners)
      : owners(py::make_tuple(py::cast(&owners, py::return_value_policy::reference)...)),
        objective(std::move(objective)) {}

  py::tuple owners;
  std::unique_ptr<Objective> objective;
};

// A model with parameters, checked once so that scoring one sentence costs no pass over them.
template <class Model>
struct BoundModel {
  BoundModel(const Model& model, Floats array) : model(model), array(std::move(array)) {
    parameters = {finite(this->array, "parameters", model.layout().size()).data()};
  }

  BoundModel& pack() {
    packed = std::make_shared<PackedParameters>(model.layout(), parameters);
    parameters.factors = packed->factors();
    return *this;
  }

  Model model;
  Floats array;
  Parameters parameters;
  std::shared_ptr<const PackedParameters> packed;
};

// Gives a model's class `blocks` and `size`.
template <class Model>
py::class_<Model> model_class(py::module_& module, const char* name) {
  return py::class_<Model>(module, name, py::module_local())
      .def_property_readonly("size", [](const Model& model) { return model.layout().size(); })
      .def_property_readonly("blocks", [](const Model& model) {
        py::dict blocks;
        for (size_t b = 0; const ParameterBlock& block : model.layout().blocks()) {
          blocks[py::str(model.layout().names()[b++])] =
              py::make_tuple(block.offset, block.rows, block.cols);
        }
        return blocks;
      });
}

// Runs work(poll) with the GIL released.
template <class Work>
void without_gil(Work&& work, py::handle report = {}) {
  const Poll poll = python_poll(report);
  py::gil_scoped_release release;
  work(poll);
}

}  // namespace pparc
