// The context ranker's network for tagged sentences and word tuples.
#include "bindings/pointer_targets.hpp"
#include "models/context/context_architecture.hpp"

namespace pparc {
namespace {

using namespace py::literals;
using HeldSentences = Held<EncodedSentences>;
using ContextScorer = BoundModel<ContextArchitecture>;

HeldSentences make_text(const Ints& starts, const Floats& table, const Ints& rows,
                        const Ints& slots, const Bytes& bits, const std::vector<Ints>& symbols) {
  HeldSentences text{{starts_of(starts, rows.size()),
                      words_of(table, rows, slots),
                      bits_of(bits, "bits", rows.size()),
                      {}},
                     {table, bits}};
  for (const Ints& channel : symbols) {
    text.symbols.push_back(copied(indices(channel, "symbols", rows.size(), 0, kMostRows)));
  }
  return text;
}

PPCandidates pps_of(const Ints& prepositions, const Ints& objects, const Ints& runs,
                    const Ints& candidates, Index n_words) {
  return {copied(indices(prepositions, "prepositions", -1, 0, n_words)),
          copied(indices(objects, "objects", prepositions.size(), 0, n_words)),
          runs_of(runs, prepositions.size(), candidates.size()),
          copied(indices(candidates, "candidates", -1, 0, n_words))};
}

Indices ascending_words(const Ints& array, Index n_words) {
  const auto words = indices(array, "words", -1, 0, n_words);
  check(std::ranges::adjacent_find(words, std::greater_equal{}) == words.end(),
        "words must be ascending");
  return copied(words);
}

void check_fit(const ContextArchitecture& model, const EncodedSentences& text) {
  const auto& shape = model.shape();
  check(text.words.dim == shape.dim && text.bits.width == shape.n_bits &&
            text.symbols.size() == shape.channels.size(),
        "the text's vectors, bits or channels are not the model's");
  for (size_t c = 0; c < shape.channels.size(); ++c) {
    check(std::ranges::all_of(text.symbols[c], [&](Index i) { return i < shape.channels[c].size; }),
          "a symbol is beyond its channel");
  }
}

void check_within_sentences(const PPCandidates& pps, const EncodedSentences& text) {
  for (Index q = 0, s = 0; q < std::ssize(pps.objects); ++q) {
    while (pps.prepositions[q] >= text.starts[s + 1]) ++s;
    const auto inside = [&](Index word) {
      return text.starts[s] <= word && word < text.starts[s + 1];
    };
    check(inside(pps.prepositions[q]) && inside(pps.objects[q]) &&
              std::all_of(pps.candidates.begin() + pps.offsets[q],
                          pps.candidates.begin() + pps.offsets[q + 1], inside),
          "PPs must follow the order of the sentences, and each keep to its own");
  }
}

HeldObjective objective(const ContextArchitecture& model, const HeldSentences& text,
                        const Ints& prepositions, const Ints& objects, const Ints& runs,
                        const Ints& candidates, const Floats& targets,
                        const std::pair<Ints, Floats>& object_targets,
                        const std::pair<Ints, Floats>& head_targets, const Ints& relations,
                        float input_dropout, float dropout,
                        const std::vector<Floats>& symbol_dropout) {
  check_fit(model, text);
  const auto& shape = model.shape();
  const Index n_words = text.starts.back();
  ContextTargets gold{pps_of(prepositions, objects, runs, candidates, n_words),
                      copied(finite(targets, "targets", candidates.size())),
                      pointer_targets_of(object_targets, text.starts),
                      pointer_targets_of(head_targets, text.starts),
                      copied(indices(relations, "relations", n_words, -1, shape.n_relations))};
  check_within_sentences(gold.pps, text);
  ContextArchitecture::DropoutRates dropout_rates{
      dropout_rate(input_dropout), dropout_rate(dropout), {}};
  check(symbol_dropout.size() == shape.channels.size(), "symbol_dropout needs an array a channel");
  for (size_t c = 0; c < symbol_dropout.size(); ++c) {
    dropout_rates.symbols.push_back(
        copied(finite(symbol_dropout[c], "symbol_dropout", shape.channels[c].size)));
  }
  return {model.objective(text, std::move(gold), std::move(dropout_rates)), model, text};
}

Floats encode(const ContextScorer& scorer, const HeldSentences& text, int threads) {
  check_fit(scorer.model, text);
  threads = thread_count(threads);
  Floats states({Index{text.starts.back()}, scorer.model.state_width()});
  const Dense to(states.mutable_data(), states.shape(0), states.shape(1));
  without_gil(
      [&](const Poll& poll) { scorer.model.encode(text, scorer.parameters, to, threads, poll); });
  return states;
}

template <ContextArchitecture::PointerKind kKind>
Floats point(const ContextScorer& scorer, const Floats& states, const Ints& starts,
             const Ints& words, int threads) {
  const ConstDense matrix = matrix_of(states, "states", scorer.model.state_width());
  const Indices sentences = starts_of(starts, matrix.rows());
  const Indices pointing = ascending_words(words, matrix.rows());
  threads = thread_count(threads);
  Index total = 0;
  for (const int32_t word : pointing) {
    const auto end = std::ranges::upper_bound(sentences, word);
    total += end[0] - end[-1];
  }
  Floats probabilities(total);
  float* const to = probabilities.mutable_data();
  without_gil([&](const Poll& poll) {
    scorer.model.point(kKind, matrix, sentences, pointing, scorer.parameters, to, threads, poll);
  });
  return probabilities;
}

Floats rank(const ContextScorer& scorer, const Floats& states, const Ints& prepositions,
            const Ints& objects, const Ints& runs, const Ints& candidates, int threads) {
  const ConstDense matrix = matrix_of(states, "states", scorer.model.state_width());
  const PPCandidates pps = pps_of(prepositions, objects, runs, candidates, matrix.rows());
  threads = thread_count(threads);
  Floats scores(candidates.size());
  float* const to = scores.mutable_data();
  without_gil([&](const Poll& poll) {
    scorer.model.rank(matrix, pps, scorer.parameters, to, threads, poll);
  });
  return scores;
}

Floats relations(const ContextScorer& scorer, const Floats& states, const Ints& words,
                 int threads) {
  const ConstDense matrix = matrix_of(states, "states", scorer.model.state_width());
  const Indices chosen = copied(indices(words, "words", -1, 0, matrix.rows()));
  threads = thread_count(threads);
  Floats probabilities({std::ssize(chosen), scorer.model.shape().n_relations});
  float* const to = probabilities.mutable_data();
  without_gil([&](const Poll& poll) {
    scorer.model.relations(matrix, chosen, scorer.parameters, to, threads, poll);
  });
  return probabilities;
}

ContextArchitecture make_context(Index dim, Index n_bits, Index n_relearned,
                                 const std::vector<std::pair<Index, Index>>& channels,
                                 Index projection, Index units, Index layers, Index hidden,
                                 Index n_relations) {
  check(units % BiLstm::kUnitMultiple == 0, "units must be a multiple of 16");
  ContextArchitecture::Shape shape{bounded(dim, "dim", 0, kMostWidth),
                                   bounded(n_bits, "n_bits", 0, kMostWidth),
                                   bounded(n_relearned, "n_relearned", 0, kMostRows),
                                   {},
                                   bounded(projection, "projection", 0, 4096),
                                   bounded(units, "units", 1, 4096),
                                   bounded(layers, "layers", 1, 16),
                                   bounded(hidden, "hidden", 2, 4096),
                                   bounded(n_relations, "n_relations", 0, kMostWidth)};
  for (const auto& [size, width] : channels) {
    shape.channels.push_back({bounded(size, "a channel's size", 1, kMostRows),
                              bounded(width, "a channel's width", 0, 4096)});
  }
  return ContextArchitecture(std::move(shape));
}

}  // namespace

void bind_context(py::module_& module) {
  py::class_<HeldSentences>(module, "EncodedSentences", py::module_local())
      .def(py::init(&make_text), py::kw_only(), "starts"_a, "table"_a, "rows"_a, "slots"_a,
           "bits"_a, "symbols"_a);
  py::class_<ContextScorer>(module, "ContextScorer", py::module_local())
      .def("encode", &encode, "text"_a, "threads"_a)
      .def("objects", &point<ContextArchitecture::PointerKind::object>, "states"_a, "starts"_a,
           "words"_a, "threads"_a)
      .def("heads", &point<ContextArchitecture::PointerKind::head>, "states"_a, "starts"_a,
           "words"_a, "threads"_a)
      .def("relations", &relations, "states"_a, "words"_a, "threads"_a)
      .def("rank", &rank, "states"_a, "prepositions"_a, "objects"_a, "offsets"_a, "candidates"_a,
           "threads"_a);
  model_class<ContextArchitecture>(module, "ContextArchitecture")
      .def(py::init(&make_context), py::kw_only(), "dim"_a, "n_bits"_a, "n_relearned"_a,
           "channels"_a, "projection"_a, "units"_a, "layers"_a, "hidden"_a, "n_relations"_a)
      .def(
          "scorer",
          [](const ContextArchitecture& model, Floats values) {
            return ContextScorer(model, values).pack();
          },
          "parameters"_a)
      .def("objective", &objective, "text"_a, py::kw_only(), "prepositions"_a, "objects"_a,
           "offsets"_a, "candidates"_a, "targets"_a, "object_targets"_a, "head_targets"_a,
           "relations"_a, "input_dropout"_a, "dropout"_a, "symbol_dropout"_a);
}

}  // namespace pparc
