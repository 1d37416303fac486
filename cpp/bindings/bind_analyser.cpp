// An analyser's network, run over batches of Python's sentences.
#include "bindings/analyses.hpp"
#include "bindings/held_arrays.hpp"
#include "bindings/row_columns.hpp"
#include "runtime/distance.hpp"
#include "runtime/rows/predicted_columns.hpp"

namespace pparc {
namespace {

using namespace py::literals;

const runtime::Kernels& kernels_named(const std::string& name) {
  for (int rank = 0;; ++rank) {
    const runtime::Kernels* const kernels = runtime::supported_kernels(rank);
    if (!kernels) refuse("this processor cannot run the kernels " + name);
    if (kernels->name == name) return *kernels;
  }
}

std::vector<std::string> kernel_names() {
  std::vector<std::string> names;
  while (const auto* kernels = runtime::supported_kernels(int(names.size()))) {
    names.push_back(kernels->name);
  }
  return names;
}

// The bucket of each offset from -n to n. Any offset beyond those is in the outermost bucket.
std::vector<int> distance_buckets() {
  std::vector<int> buckets;
  for (int offset = -runtime::kFarthestDistance; offset <= runtime::kFarthestDistance; ++offset) {
    buckets.push_back(runtime::distance_bucket(offset));
  }
  return buckets;
}

class BoundRuntime {
 public:
  BoundRuntime(const py::dict& arrays, py::dict word_classes, const std::string& kernels)
      : arrays_(arrays),
        network_(arrays_.views(), kernels_named(kernels)),
        codec_(network_.label_set(), network_.decoder.labeller(), std::move(word_classes)) {}

  // The columns of the decisions; and the words' states, of which there are none unless asked for.
  py::tuple decide(const py::tuple& sentences, py::handle asked) {
    const Request request(asked);
    auto text = read(sentences, request.options.tree);
    request.pin_heads(text);
    std::vector<runtime::Analysis> analyses(text.sentences.size());
    Floats states({Index{request.wants_states ? text.starts.back() : 0}, width()});
    float* const all = states.mutable_data();
    run(text, request.threads, [&](runtime::Analyser& analyser, size_t s) {
      analyser.analyse(request.options, analyses[s]);
      if (request.wants_states) copy_states(analyser, text, s, all);
    });
    return py::make_tuple(columns_of(analyses, sentences, text, codec_, request.options,
                                     std::ssize(network_.label_set().supersenses)),
                          states);
  }

  // The rows of `attach`; and if they are asked for, the columns of `decide` from the same pass.
  py::tuple rows(const py::tuple& sentences, py::handle asked, py::handle asked_of_rows) {
    const Request request(asked);
    const RowRequest wanted(asked_of_rows, request.options.threshold);
    check(request.options.tree, "rows need trees");
    auto text = read(sentences, true);
    request.pin_heads(text);
    std::vector<std::string> languages;
    for (const py::handle sentence : sentences) languages.push_back(language_of(sentence));

    std::vector<runtime::Analysis> analyses(text.sentences.size());
    RowsBySentence rows(analyses.size());
    run(text, request.threads, [&](runtime::Analyser& analyser, size_t s) {
      analyser.analyse(request.options, analyses[s]);
      const runtime::PredictedColumns words(network_, analyser, text.sentences[s], analyses[s],
                                            languages[s]);
      rows[s] = build_rows(analyses[s], words, network_.label_set().convention, wanted.options);
    });
    py::object decisions = py::none();
    if (wanted.with_decisions) {
      decisions = columns_of(analyses, sentences, text, codec_, request.options,
                             std::ssize(network_.label_set().supersenses));
    }
    const auto tree = [&](size_t s) { return codec_.write(sentences[s], analyses[s], true); };
    return py::make_tuple(row_columns(rows, tree, wanted.columns), decisions);
  }

  // A row for each candidate of the given PPs; and each word's logit of being a preposition.
  py::tuple logits(const py::tuple& sentences, const GivenPPs::Arrays& arrays, int threads) {
    const auto text = read(sentences, false);
    const GivenPPs given(arrays, text.starts);
    std::vector<Index> firsts{0};
    for (const auto& pps : given.of_sentence) {
      firsts.push_back(firsts.back());
      for (const runtime::PP& pp : pps) firsts.back() += std::ssize(pp.candidates);
    }
    const Index width = network_.decoder.relations_mark_pps() ? 2 : 1;
    Floats logits({firsts.back(), width}), prepositions(text.starts.back());
    float *const all = logits.mutable_data(), *const detected = prepositions.mutable_data();
    run(text, threads, [&](runtime::Analyser& analyser, size_t s) {
      const runtime::Scores scores = analyser.scores();
      for (int i = 0; i < scores.size; ++i) detected[text.starts[s] + i] = *scores.prepositions[i];
      float* to = all + firsts[s] * width;
      for (const runtime::PP& pp : given.of_sentence[s]) {
        for (const auto& row : analyser.logits(scores, pp))
          to = std::copy_n(row.begin(), width, to);
      }
    });
    return py::make_tuple(logits, prepositions);
  }

  Floats states(const py::tuple& sentences, int threads) {
    const auto text = read(sentences, false);
    Floats states({Index{text.starts.back()}, width()});
    float* const all = states.mutable_data();
    run(text, threads, [&](auto& analyser, size_t s) { copy_states(analyser, text, s, all); });
    return states;
  }

 private:
  Index width() const { return network_.encoder->width(); }

  // `all` has a row for each word of the text.
  void copy_states(const runtime::Analyser& analyser, const SentenceCodec::Words& text,
                   size_t sentence, float* all) const {
    const int first = text.starts[sentence];
    for (int word = first; word < text.starts[sentence + 1]; ++word) {
      std::copy_n(analyser.states()[word - first], width(), all + word * width());
    }
  }

  // Corrections are looked up by lemma, so the given lemmas and features are read for them too.
  SentenceCodec::Words read(const py::tuple& sentences, bool for_trees) {
    return codec_.read(sentences, for_trees || !network_.corrections.empty());
  }

  // Calls work(analyser, index) for each sentence that has words, with the GIL released.
  void run(const SentenceCodec::Words& text, int threads, auto work) {
    const std::span sentences(text.sentences);
    const std::vector<size_t> starts = runtime::group_starts(network_, sentences);
    auto analysers = std::exchange(idle_, {});
    while (std::ssize(analysers) < thread_count(threads)) analysers.emplace_back(network_);
    without_gil([&](const Poll& poll) {
      parallel_for(std::ssize(starts) - 1, 1, threads, poll, [&](int thread, Index group, Index) {
        const size_t first = starts[group];
        analysers[thread].for_each(sentences.subspan(first, starts[group + 1] - first),
                                   [&](size_t index) { work(analysers[thread], first + index); });
      });
    });
    idle_ = std::move(analysers);
  }

  HeldArrays arrays_;
  runtime::Network network_;
  SentenceCodec codec_;
  std::vector<runtime::Analyser> idle_;  // These are kept for their memory. The GIL guards them.
};

}  // namespace

void bind_analyser(py::module_& module) {
  module.attr("DISTANCE_BUCKETS") = distance_buckets();
  module.def("kernel_names", &kernel_names);
  py::class_<BoundRuntime>(module, "Runtime", py::module_local())
      .def(py::init<const py::dict&, py::dict, const std::string&>(), "arrays"_a, "word_classes"_a,
           "kernels"_a)
      .def("decide", &BoundRuntime::decide, "sentences"_a, "request"_a)
      .def("rows", &BoundRuntime::rows, "sentences"_a, "request"_a, "wanted"_a)
      .def("logits", &BoundRuntime::logits, "sentences"_a, "pps"_a, "threads"_a)
      .def("states", &BoundRuntime::states, "sentences"_a, "threads"_a);
}

}  // namespace pparc
