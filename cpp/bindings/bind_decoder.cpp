// The steps of the runtime that a ranker shares: pruning PPs, corrections, and decoding a tree.
#include "bindings/analyses.hpp"
#include "bindings/held_arrays.hpp"
#include "runtime/corrections.hpp"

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
  auto of_pp = finite(of_pps, "probabilities", std::get<0>(arrays).size()).begin();
  for (size_t s = 0; s < analyses.size(); ++s) {
    analyses[s].pps = std::move(given.of_sentence[s]);
    for (runtime::PP& pp : analyses[s].pps) {
      pp.probability = *of_pp++;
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

// The rows of the PPs that `keep_surest` keeps. The objects are indices into a batch.
Ints surest_pps(const Ints& objects, const Floats& probabilities, int n_words) {
  const auto of_pps = values(probabilities, "probabilities", objects.size());
  std::vector<runtime::PP> pps;
  for (const int32_t object : indices(objects, "objects", -1, 0, n_words)) {
    pps.push_back({static_cast<int>(pps.size()) + 1, object + 1, of_pps[pps.size()]});
  }
  runtime::keep_surest(pps, std::max(n_words, 0));
  Ints rows(std::ssize(pps));
  std::ranges::transform(pps, rows.mutable_data(), [](auto& pp) { return pp.preposition - 1; });
  return rows;
}

// A table of corrections, applied to PPs that Python has ranked.
class RankerCorrections {
 public:
  explicit RankerCorrections(const py::array& table)
      : corrections_(HeldArrays(py::dict("corrections"_a = table)).views(), 0),
        codec_({}, labeller_, {}) {}

  // The PPs as they are after the corrections, which may add candidates and PPs.
  py::tuple decide(const py::tuple& sentences, const RankedPPs& ranked, float threshold) const {
    const auto text = codec_.read(sentences, true);
    std::vector<Analysis> analyses(text.sentences.size());
    put_in(analyses, ranked, text.starts);
    for_each_sentence(text, 1, [&](int, Index s) {
      favour_heads(text.sentences[s], threshold, analyses[s].pps);
    });
    return columns_of(analyses, sentences, text, codec_, {}, 0);
  }

  // The probabilities of just the given candidates. Each PP is corrected by itself.
  Array<double> probabilities(const py::tuple& sentences, const RankedPPs& ranked) const {
    const auto text = codec_.read(sentences, true);
    std::vector<Analysis> analyses(text.sentences.size());
    put_in(analyses, ranked, text.starts);
    std::vector<double> found;
    for (size_t s = 0; s < analyses.size(); ++s) {
      for (const runtime::PP& given : analyses[s].pps) {
        std::vector<runtime::PP> pps{given};
        std::ranges::sort(pps.front().candidates, {}, &runtime::Candidate::head);
        favour_heads(text.sentences[s], 0, pps);
        const auto corrected = std::ranges::find(pps, given.object, &runtime::PP::object);
        const auto& after = corrected == pps.end() ? given.candidates : corrected->candidates;
        for (const runtime::Candidate& own : given.candidates) {
          found.push_back(
              std::ranges::find(after, own.head, &runtime::Candidate::head)->probability);
        }
      }
    }
    return Array<double>(std::ssize(found), found.data());
  }

 private:
  // A ranker has no lemmatiser, so a word that was given no lemma stands for its own.
  void favour_heads(const runtime::InputSentence& sentence, float threshold,
                    std::vector<runtime::PP>& pps) const {
    const auto lemma_at = [&](int position) {
      const runtime::InputWord& word = sentence.words[position - 1];
      return std::string(word.lemma.empty() ? word.form : word.lemma);
    };
    corrections_.favour_heads(sentence.words, lemma_at, threshold, pps);
  }

  runtime::Corrections corrections_;
  runtime::Labeller labeller_{
      std::vector<std::string>{"dep"}};  // The codec needs one, though no tree is written.
  SentenceCodec codec_;
};

}  // namespace

void bind_decoder(py::module_& module) {
  module.def("surest_pps", &surest_pps, "objects"_a, "probabilities"_a, "n_words"_a);
  py::class_<RankerCorrections>(module, "Corrections", py::module_local())
      .def(py::init<const py::array&>(), "table"_a)
      .def("decide", &RankerCorrections::decide, "sentences"_a, "ranked"_a, "threshold"_a)
      .def("probabilities", &RankerCorrections::probabilities, "sentences"_a, "ranked"_a);
  module.def("decode", &decode, "sentences"_a, "scores"_a, "request"_a, "relations"_a,
             "convention"_a, "word_classes"_a, "ranked"_a = py::none());
}

}  // namespace pparc
