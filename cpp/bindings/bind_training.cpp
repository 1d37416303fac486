// Training, the prox, and products on their own.
#include "bindings/networks.hpp"

#include "math/prox.hpp"
#include "simd/product.hpp"

namespace pparc {
namespace {

using namespace py::literals;

Optimiser optimiser_named(const std::string& name) {
  if (name == "sgd") return Optimiser::sgd;
  if (name == "adagrad") return Optimiser::adagrad;
  if (name == "adagrad_norm") return Optimiser::adagrad_norm;
  check(name == "adamw", "there is no optimiser called " + name);
  return Optimiser::adamw;
}

Indices examples_of(const Objective& objective, const Ints& array) {
  return copied(indices(array, "examples", -1, 0, objective.n_examples()));
}

py::tuple gradient(const HeldObjective& held, const Floats& parameters, const Ints& examples,
                   uint64_t seed) {
  const Objective& objective = *held.objective;
  const Layout& layout = objective.layout();
  const Parameters checked{finite(parameters, "parameters", layout.size()).data()};
  const Indices chosen = examples_of(objective, examples);
  Gradient sums(layout);
  double loss = 0;
  without_gil([&](const Poll&) {
    ThreadGroup::run(1, [&](ThreadGroup& group, int thread) {
      Scratch scratch;
      Worker worker{group, thread, sums, scratch, Random(seed), Random(seed)};
      loss = objective.accumulate(chosen, checked, worker);
    });
  });
  return py::make_tuple(loss, Floats(layout.size(), sums.data()));
}

double train(const HeldObjective& held, Floats parameters, Floats means, Floats squares,
             const Ints& order, Index batch_size, const Floats& rates, const Floats& block_rates,
             const std::string& optimiser_name, float l2, float nuclear, Index prox_every,
             int64_t steps_before, uint64_t seed, int threads, const py::object& report) {
  const Objective& objective = *held.objective;
  const Layout& layout = objective.layout();
  const Optimiser optimiser = optimiser_named(optimiser_name);
  const Index n_means = optimiser == Optimiser::adamw ? layout.size() : 0;
  const Index n_squares = optimiser == Optimiser::sgd            ? 0
                          : optimiser == Optimiser::adagrad_norm ? 1
                                                                 : layout.size();
  const OptimiserState state{writable(means, "means", n_means),
                             writable(squares, "squares", n_squares)};
  const auto weights = writable(parameters, "parameters", layout.size());
  const Indices examples = examples_of(objective, order);
  bounded(batch_size, "batch_size", 1, kMostRows);
  const EpochConfig epoch{examples,
                          batch_size,
                          finite(rates, "rates", (order.size() + batch_size - 1) / batch_size),
                          finite(block_rates, "block_rates", std::ssize(layout.blocks())),
                          bounded(steps_before, "steps_before", 0, Index{1} << 48),
                          seed};
  check(l2 >= 0 && nuclear >= 0, "a penalty cannot be negative");
  check(nuclear == 0 || optimiser == Optimiser::sgd || optimiser == Optimiser::adagrad_norm,
        "the nuclear prox needs one step size for all coordinates; use fobos or adagrad_norm");
  const Penalty penalty{l2, nuclear, bounded(prox_every, "prox_every", 1, kMostRows)};
  threads = thread_count(threads);
  double loss = 0;
  without_gil(
      [&](const Poll& poll) {
        loss = train_epoch(objective, epoch, optimiser, penalty, weights, state, threads, poll);
      },
      report);
  return loss;
}

py::tuple nuclear_prox(const Floats& matrix, double threshold, int threads) {
  threads = thread_count(threads);
  check(threshold >= 0, "the threshold cannot be negative");
  const ConstDense given = matrix_of(matrix, "matrix");
  Floats shrunk({given.rows(), given.cols()}, finite(matrix, "matrix").data());
  const Dense result(shrunk.mutable_data(), given.rows(), given.cols());
  Index rank = 0;
  without_gil(
      [&](const Poll& poll) { rank = shrink_singular_values(result, threshold, threads, poll); });
  return py::make_tuple(shrunk, rank);
}

Floats product(const Floats& left, const Floats& right, bool transpose_left, bool transpose_right) {
  const auto factor = [](ConstDense matrix, bool transpose) {
    return transpose ? Factor(matrix.transpose()) : Factor(matrix);
  };
  const Factor a = factor(matrix_of(left, "left"), transpose_left);
  const Factor b = factor(matrix_of(right, "right"), transpose_right);
  check(a.cols == b.rows, "the factors' shapes do not match");
  Floats result({a.rows, b.cols});
  const Dense to(result.mutable_data(), a.rows, b.cols);
  without_gil([&](const Poll&) { multiply(a, b, Dense(to)); });
  return result;
}

}  // namespace

void bind_training(py::module_& module) {
  py::class_<HeldObjective>(module, "Objective", py::module_local())
      .def("__len__", [](const HeldObjective& held) { return held.objective->n_examples(); })
      .def("gradient", &gradient, "parameters"_a, "examples"_a, "seed"_a = 0)
      .def("train_epoch", &train, "parameters"_a.noconvert(), "means"_a.noconvert(),
           "squares"_a.noconvert(), py::kw_only(), "order"_a, "batch_size"_a, "rates"_a,
           "block_rates"_a, "optimiser"_a, "l2"_a, "nuclear"_a, "prox_every"_a, "steps_before"_a,
           "seed"_a, "threads"_a, "report"_a = py::none());
  module.def("nuclear_prox", &nuclear_prox, "matrix"_a, "threshold"_a, "threads"_a = 1);
  module.def("product", &product, "left"_a, "right"_a, "transpose_left"_a = false,
             "transpose_right"_a = false);
}

}  // namespace pparc
