// The training of the recurrent analyser's network.
#include "bindings/held_arrays.hpp"
#include "bindings/pointer_targets.hpp"
#include "bindings/sentences.hpp"
#include "models/context/recurrent_architecture.hpp"

namespace pparc {
namespace {

using namespace py::literals;

py::tuple spell(const py::list& words, const py::dict& tables) {
  const runtime::Speller speller(HeldArrays(tables).views());
  const auto size = static_cast<Index>(words.size());
  py::list keys;
  Array<uint32_t> hashes({size, Index{runtime::kSpellingFeatures}});
  runtime::Spelling spelling;
  for (Index i = 0; i < size; ++i) {
    speller.spell(utf8_of(words[i]), spelling);
    keys.append(py::bytes(spelling.key));
    std::ranges::copy(spelling.hashes, hashes.mutable_data(i));
  }
  return py::make_tuple(keys, hashes);
}

HeldObjective recurrent_objective(const RecurrentArchitecture& model, const Ints& starts,
                                  const Floats& vectors, const Ints& vector_rows, const Ints& forms,
                                  const Ints& spellings, const Ints& tags, const Ints& fine_tags,
                                  const Ints& relations, const Floats& prepositions,
                                  const std::pair<Ints, Floats>& heads,
                                  const std::pair<Ints, Floats>& supersenses,
                                  const std::pair<Ints, Ints>& pps, const Ints& features,
                                  const Bytes& feature_sets, const Ints& feature_starts,
                                  float dropout, float word_dropout, float tag_dropout,
                                  const Floats& form_dropout) {
  const auto& shape = model.shape();
  const Index n = forms.size();
  const Indices edges = starts_of(starts, n);
  const auto numbers = [n](const Ints& array, const char* name, Index limit) {
    return copied(indices(array, name, n, -1, limit));
  };
  const auto places = [&](const Ints& array) {
    Indices found = numbers(array, "a PP's words", n);
    for (size_t s = 1; s < edges.size(); ++s) {
      check(std::all_of(found.begin() + edges[s - 1], found.begin() + edges[s],
                        [&](int32_t place) { return place < edges[s] - edges[s - 1]; }),
            "a PP leaves its sentence");
    }
    return found;
  };
  finite(vectors, "vectors");
  RecurrentExamples examples{
      edges,
      matrix_of(vectors, "vectors", shape.dim),
      numbers(vector_rows, "vector_rows", vectors.shape(0)),
      numbers(forms, "forms", shape.n_forms),
      copied(indices(spellings, "spellings", n * runtime::kSpellingFeatures, 0, shape.n_spellings)),
      numbers(tags, "tags", shape.n_tags),
      numbers(fine_tags, "fine_tags", shape.n_fine_tags),
      numbers(relations, "relations", shape.n_relations),
      copied(finite(prepositions, "prepositions", n)),
      pointer_targets_of(heads, edges),
      pointer_targets_of(supersenses, edges, std::max<Index>(shape.n_supersenses, 1)),
      places(pps.first),
      places(pps.second),
      numbers(features, "features", feature_sets.shape(0)),
      copied(values(feature_sets, "feature_sets", feature_sets.shape(0) * shape.n_features)),
      copied(offsets(feature_starts, "feature_starts", shape.n_features))};
  check(examples.heads.per_word > 0, "each word needs a place for its head");
  RecurrentArchitecture::DropoutRates rates{
      dropout_rate(dropout), word_dropout, tag_dropout,
      copied(finite(form_dropout, "form_dropout", shape.n_forms))};
  HeldObjective held(model.objective(std::move(examples), std::move(rates)), model);
  held.owners = py::make_tuple(held.owners, vectors);
  return held;
}

RecurrentArchitecture make_recurrent(Index dim, Index n_forms, Index n_spellings, Index n_tags,
                                     Index n_fine_tags, Index n_relations, Index n_features,
                                     Index n_supersenses, Index hidden, Index units, Index layers) {
  check(units % BiLstm::kUnitMultiple == 0, "units must be a multiple of 16");
  const auto labels = [](Index count) { return bounded(count, "a list of labels", 0, kMostWidth); };
  return RecurrentArchitecture(
      {bounded(dim, "dim", 1, kMostWidth), bounded(n_forms, "n_forms", 0, kMostRows),
       bounded(n_spellings, "n_spellings", 1, kMostRows), labels(n_tags), labels(n_fine_tags),
       labels(n_relations), labels(n_features), labels(n_supersenses),
       bounded(hidden, "hidden", 2, 4096), bounded(units, "units", 1, 1024),
       bounded(layers, "layers", 1, 16)});
}

}  // namespace

void bind_recurrent(py::module_& module) {
  module.def("spell", &spell, "words"_a, "tables"_a);
  model_class<RecurrentArchitecture>(module, "RecurrentArchitecture")
      .def(py::init(&make_recurrent), py::kw_only(), "dim"_a, "n_forms"_a, "n_spellings"_a,
           "n_tags"_a, "n_fine_tags"_a, "n_relations"_a, "n_features"_a, "n_supersenses"_a,
           "hidden"_a, "units"_a, "layers"_a)
      .def("objective", &recurrent_objective, py::kw_only(), "starts"_a, "vectors"_a,
           "vector_rows"_a, "forms"_a, "spellings"_a, "tags"_a, "fine_tags"_a, "relations"_a,
           "prepositions"_a, "heads"_a, "supersenses"_a, "pps"_a, "features"_a, "feature_sets"_a,
           "feature_starts"_a, "dropout"_a, "word_dropout"_a, "tag_dropout"_a, "form_dropout"_a);
}

}  // namespace pparc
