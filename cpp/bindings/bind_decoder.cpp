// The runtime's decoder on its own, for a ranker that scores every word's heads in floats.
#include "bindings/analyses.hpp"

namespace pparc {
namespace {

using namespace py::literals;
using runtime::Analysis;

// For each word, its logit of being a preposition. For each sentence, an n × n block of the
// log-probabilities of its arcs. For each word, the logits of its relations.
using ScoreArrays = std::array<Floats, 3>;

// The PPs that the ranker has found, the probabilities of their candidates, and their own.
using RankedPPs = std::tuple<GivenPPs::Arrays, Array<double>, Floats>;

std::vector<runtime::Scores> scores_by_sentence(const ScoreArrays& arrays, const Indices& starts,
                                                int n_relations) {
  const auto checked = [](const Floats& array, Index size) {
    const auto all = values(array, "a table of scores", size);
    check(std::ranges::all_of(all, [](float x) { return std::abs(x) < 1e15f; }),
          "the network gave a score that is too large or not a number");
    return all.data();
  };
  const runtime::Rows prepositions{checked(arrays[0], starts.back()), 1};
  const float* arcs = checked(arrays[1], squared_lengths(starts));
  const runtime::Rows relations{checked(arrays[2], Index{starts.back()} * n_relations),
                                n_relations};
  std::vector<runtime::Scores> all(starts.size() - 1);
  for (size_t s = 0; s < all.size(); ++s) {
    const int size = all[s].size = starts[s + 1] - starts[s];
    all[s].prepositions = {prepositions[starts[s]], 1};
    all[s].arcs = {std::exchange(arcs, arcs + size * size), size};
    all[s].as_dependent = {relations[starts[s]], n_relations};
  }
  return all;
}

void put_in(std::vector<Analysis>& analyses, const RankedPPs& ranked, const Indices& starts) {
  const auto& [arrays, of_heads, of_pps] = ranked;
  GivenPPs given(arrays, starts);
  auto head = values(of_heads, "probabilities", std::get<3>(arrays).size()).begin();
  auto whole = finite(of_pps, "probabilities", std::get<0>(arrays).size()).begin();
  for (size_t s = 0; s < analyses.size(); ++s) {
    analyses[s].pps = std::move(given.of_sentence[s]);
    for (runtime::PP& pp : analyses[s].pps) {
      pp.probability = *whole++;
      for (auto& candidate : pp.candidates) {
        check(std::abs(candidate.probability = *head++) < 2, "a probability is out of range");
      }
    }
  }
}

// Without `ranked`, the decoder finds the PPs as it does for an analyser.
py::tuple decode(const py::tuple& sentences, const ScoreArrays& arrays, py::handle asked,
                 const std::vector<std::string>& relations, std::pair<bool, bool> convention,
                 const py::dict& word_classes, const std::optional<RankedPPs>& ranked) {
  runtime::LabelSet label_set;
  label_set.relations = relations, label_set.convention = {convention.first, convention.second};
  const runtime::Decoder decoder(std::move(label_set), {}, runtime::fastest_kernels());
  const SentenceCodec codec(decoder.label_set(), decoder.labeller(), word_classes);
  const Request request(asked);
  auto text = codec.read(sentences, request.options.tree);
  request.pin_heads(text);
  const auto scores = scores_by_sentence(arrays, text.starts, static_cast<int>(relations.size()));
  std::vector<Analysis> analyses(text.sentences.size());
  if (ranked) put_in(analyses, *ranked, text.starts);
  std::vector<runtime::Decoder::Workspace> workspaces(request.threads);
  for_each_sentence(text, request.threads, [&](int thread, Index s) {
    decoder.tag(text.sentences[s], scores[s], analyses[s]);
    if (!ranked) decoder.find_pps(scores[s], request.options, workspaces[thread], analyses[s]);
    decoder.parse(scores[s], request.options, workspaces[thread], analyses[s]);
  });
  return columns_of(analyses, sentences, text, codec, request.options, 0);
}

}  // namespace

void bind_decoder(py::module_& module) {
  module.def("decode", &decode, "sentences"_a, "scores"_a, "request"_a, "relations"_a,
             "convention"_a, "word_classes"_a, "ranked"_a = py::none());
}

}  // namespace pparc
