// The composition networks and the tensor.
#include "bindings/networks.hpp"
#include "models/composition/composition_architecture.hpp"
#include "models/tensor/tensor_architecture.hpp"

namespace pparc {
namespace {

using namespace py::literals;
using HeldPPBatch = Held<PPBatch>;

HeldPPBatch make_pp_batch(const Floats& table, const Ints& rows, const Ints& slots,
                          const Ints& prepositions, const Ints& objects, const Ints& runs,
                          const Ints& heads, const Ints& nexts, const Ints& positions,
                          const Bytes& preposition_bits, const Bytes& object_bits,
                          const Bytes& head_bits, const Floats& targets) {
  const Index n_words = rows.size(), n = objects.size(), n_candidates = heads.size();
  return {{.words = words_of(table, rows, slots),
           .prepositions = copied(indices(prepositions, "prepositions", n, 0, n_words)),
           .objects = copied(indices(objects, "objects", n, 0, n_words)),
           .preposition_bits = bits_of(preposition_bits, "preposition_bits", n),
           .object_bits = bits_of(object_bits, "object_bits", n),
           .offsets = runs_of(runs, n, n_candidates),
           .heads = copied(indices(heads, "heads", n_candidates, 0, n_words)),
           .nexts = copied(indices(nexts, "nexts", n_candidates, -1, n_words)),
           .positions = copied(indices(positions, "positions", n_candidates, 0, kMostWidth)),
           .head_bits = bits_of(head_bits, "head_bits", n_candidates),
           .targets = copied(finite(targets, "targets", n_candidates))},
          {table, preposition_bits, object_bits, head_bits}};
}

PrepositionTypes make_types(const Ints& of_phrase, const Floats& vectors, const Floats& shifts) {
  const ConstDense p = matrix_of(vectors, "vectors"), added = matrix_of(shifts, "offsets");
  finite(vectors, "vectors");
  finite(shifts, "offsets");
  check(added.rows() == p.rows(), "vectors and offsets must have a row for each type");
  return {copied(indices(of_phrase, "of_phrase", -1, 0, p.rows())), p, added};
}

Loss loss_named(const std::string& name) {
  if (name == "hinge") return Loss::hinge;
  if (name == "logistic") return Loss::logistic;
  check(name == "linear", "there is no loss called " + name);
  return Loss::linear;
}

PhraseForm form_named(const std::string& name) {
  if (name == "object") return PhraseForm::object;
  if (name == "pair") return PhraseForm::pair;
  if (name == "tied") return PhraseForm::tied;
  check(name == "composed", "there is no form called " + name);
  return PhraseForm::composed;
}

void check_words(const PPBatch& phrases, Index dim, Index n_positions) {
  check(phrases.words.dim == dim, "the vectors' dimension is not the model's");
  check(std::ranges::all_of(phrases.positions, [=](Index at) { return at < n_positions; }),
        "a candidate's position is beyond the model's");
}

void check_fit(const CompositionArchitecture& model, const PPBatch& phrases) {
  const auto& shape = model.shape();
  check_words(phrases, shape.dim, shape.n_positions);
  for (const BinaryFeatures& bits :
       {phrases.head_bits, phrases.preposition_bits, phrases.object_bits}) {
    check(bits.width == shape.n_bits, "the bits' width is not the model's");
  }
}

void check_fit(const TensorArchitecture& model, const PPBatch& phrases,
               const PrepositionTypes& types) {
  const auto& shape = model.shape();
  check_words(phrases, shape.dim, shape.n_positions);
  check(shape.dim + phrases.head_bits.width + 1 == shape.head_width &&
            shape.dim + phrases.object_bits.width + 1 <= shape.object_width,
        "the bits' width is not the model's");
  check(std::ssize(types.of_phrase) == phrases.size() &&
            types.vectors.cols() == shape.preposition_width &&
            types.offsets.cols() == shape.object_width,
        "the preposition types do not fit the phrases and the model");
}

// `types` is the tensor's one further argument.
template <class Model, class... Types>
void bind_methods(py::module_& module, py::class_<Model> type, const char* scorer_name) {
  type.def("objective", [](const Model& model, const HeldPPBatch& phrases, const Types&... types,
                           const std::string& loss, float dropout) {
    check_fit(model, phrases, types...);
    if constexpr (sizeof...(Types) > 0) {
      check(model.shape().rank == 0, "a factored tensor cannot be trained");
    }
    return HeldObjective(
        model.objective(phrases, types..., loss_named(loss), dropout_rate(dropout)), model, phrases,
        types...);
  });
  type.def("scorer", [](const Model& model, Floats parameters) {
    return BoundModel<Model>(model, std::move(parameters));
  });
  py::class_<BoundModel<Model>>(module, scorer_name, py::module_local())
      .def("score", [](const BoundModel<Model>& scorer, const HeldPPBatch& phrases,
                       const Types&... types, int threads) {
        check_fit(scorer.model, phrases, types...);
        threads = thread_count(threads);
        Floats scores(std::ssize(phrases.heads));
        float* const to = scores.mutable_data();
        without_gil([&](const Poll& poll) {
          scorer.model.score(phrases, types..., scorer.parameters, to, threads, poll);
        });
        return scores;
      });
}

CompositionArchitecture make_composition(Index dim, Index n_bits, Index n_positions,
                                         Index n_relearned, const std::string& form,
                                         bool next_word) {
  check(form != "tied" || (n_positions == 1 && !next_word),
        "tied matrices allow one position and no next word");
  return CompositionArchitecture(
      {bounded(dim, "dim", 1, kMostWidth), bounded(n_bits, "n_bits", 0, kMostWidth),
       bounded(n_positions, "n_positions", 1, 1024),
       bounded(n_relearned, "n_relearned", 0, kMostRows), form_named(form), next_word});
}

TensorArchitecture make_tensor(Index dim, Index head_width, Index preposition_width,
                               Index object_width, Index n_positions, Index n_relearned,
                               Index rank) {
  return TensorArchitecture(
      {bounded(dim, "dim", 1, kMostWidth), bounded(head_width, "head_width", dim + 1, kMostWidth),
       bounded(preposition_width, "preposition_width", 1, kMostWidth),
       bounded(object_width, "object_width", dim + 1, kMostWidth),
       bounded(n_positions, "n_positions", 1, 1024),
       bounded(n_relearned, "n_relearned", 0, kMostRows), bounded(rank, "rank", 0, kMostWidth)});
}

}  // namespace

void bind_pp_networks(py::module_& module) {
  py::class_<HeldPPBatch>(module, "PPBatch", py::module_local())
      .def(py::init(&make_pp_batch), py::kw_only(), "table"_a, "rows"_a, "slots"_a,
           "prepositions"_a, "objects"_a, "offsets"_a, "heads"_a, "nexts"_a, "positions"_a,
           "preposition_bits"_a, "object_bits"_a, "head_bits"_a, "targets"_a);
  py::class_<PrepositionTypes>(module, "PrepositionTypes", py::module_local())
      .def(py::init(&make_types), "of_phrase"_a, "vectors"_a, "offsets"_a);

  bind_methods<CompositionArchitecture>(
      module,
      model_class<CompositionArchitecture>(module, "CompositionArchitecture")
          .def(py::init(&make_composition), py::kw_only(), "dim"_a, "n_bits"_a, "n_positions"_a,
               "n_relearned"_a, "form"_a, "next_word"_a),
      "CompositionScorer");
  bind_methods<TensorArchitecture, PrepositionTypes>(
      module,
      model_class<TensorArchitecture>(module, "TensorArchitecture")
          .def(py::init(&make_tensor), py::kw_only(), "dim"_a, "head_width"_a,
               "preposition_width"_a, "object_width"_a, "n_positions"_a, "n_relearned"_a, "rank"_a),
      "TensorScorer");
}

}  // namespace pparc
