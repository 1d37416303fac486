// The runtime: its own network, and its decoder for the scores of others.
#include "bindings/analyses.hpp"
#include "runtime/analyser.hpp"

namespace pparc {
namespace {

using namespace py::literals;
using runtime::Analysis;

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

// A row for each candidate of the given PPs; and each word's logit of being a preposition.
py::tuple logits_of(const runtime::Decoder& decoder, const SentenceCodec::Words& text,
                    const GivenPPs::Arrays& arrays, int threads, auto scores_of) {
  const GivenPPs given(arrays, text.starts);
  std::vector<Index> firsts{0};
  for (const auto& pps : given.of_sentence) {
    firsts.push_back(firsts.back());
    for (const runtime::PP& pp : pps) firsts.back() += std::ssize(pp.candidates);
  }
  const Index width = decoder.relations_mark_pps() ? 2 : 1;
  Floats logits({firsts.back(), width}), prepositions(text.starts.back());
  float *const all = logits.mutable_data(), *const detected = prepositions.mutable_data();
  std::vector<runtime::Decoder::Workspace> workspaces(threads);
  for_each_sentence(text, threads, [&](int thread, Index s) {
    const runtime::Scores scores = scores_of(thread, s);
    for (int i = 0; i < scores.size; ++i) detected[text.starts[s] + i] = scores.prepositions[i][0];
    float* to = all + firsts[s] * width;
    for (const runtime::PP& pp : given.of_sentence[s]) {
      std::vector<int> heads;
      for (const auto& candidate : pp.candidates) heads.push_back(candidate.head);
      const int word = pp.upper(decoder.scheme().convention);
      for (const auto& row : decoder.logits(scores, word, heads, workspaces[thread])) {
        to = std::copy_n(row.begin(), width, to);
      }
    }
  });
  return py::make_tuple(logits, prepositions);
}

class BoundNetwork {
 public:
  BoundNetwork(const py::dict& arrays, py::dict word_classes, const std::string& kernels)
      : network_(views_of(arrays), kernels_named(kernels)),
        codec_(network_.decoder().scheme(), network_.decoder().labeller(),
               std::move(word_classes)) {}

  py::tuple decide(const py::tuple& sentences, py::handle asked) {
    const Request request(asked);
    const auto text = request.read(codec_, sentences);
    std::vector<Analysis> analyses(text.n_sentences());
    auto analysers = std::exchange(idle_, {});
    while (std::ssize(analysers) < request.threads) analysers.emplace_back(network_);
    for_each_sentence(text, request.threads, [&](int thread, Index s) {
      analysers[thread].analyse(text.of(s), text.has_features[s], request.options, analyses[s]);
    });
    idle_ = std::move(analysers);
    return columns_of(analyses, sentences, text, codec_, request.options,
                      std::ssize(network_.supersenses()));
  }

  py::tuple logits(const py::tuple& sentences, const GivenPPs::Arrays& pps, int threads) const {
    const auto text = codec_.read(sentences, false);
    std::vector<runtime::Network::Workspace> workspaces(thread_count(threads));
    return logits_of(network_.decoder(), text, pps, threads, [&](int thread, Index s) {
      return network_.scores(text.of(s), workspaces[thread]);
    });
  }

 private:
  runtime::NamedArrays views_of(const py::dict& arrays) {
    const std::map<std::string, std::string> types{
        {"<f4", "F32"}, {"<i4", "I32"}, {"|i1", "I8"}, {"|u1", "U8"}};
    runtime::NamedArrays views;
    for (const auto& [name, value] : arrays) {
      const py::array& array = held_.emplace_back(py::array::ensure(value, py::array::c_style));
      check(bool(array), "a part of the network is not an array");
      const auto type = types.find(array.dtype().attr("str").cast<std::string>());
      views.add(std::string(utf8_of(name)),
                {type == types.end() ? "" : type->second,
                 {array.shape(), array.shape() + array.ndim()},
                 {static_cast<const std::byte*>(array.data()), size_t(array.nbytes())}});
    }
    return views;
  }

  std::vector<py::array> held_;
  runtime::Network network_;
  SentenceCodec codec_;
  std::vector<runtime::Analyser> idle_;  // kept for their memory; the GIL guards them
};

// tags, fine tags, prepositions, arcs, as_dependent and as_head: `runtime::Scores` for a batch.
using ScoreArrays = std::array<Floats, 6>;

class ScoreTables {
 public:
  ScoreTables(const ScoreArrays& arrays, const runtime::Decoder& decoder, const Indices& starts)
      : starts_(starts) {
    for (size_t s = 1; s < starts.size(); ++s) {
      blocks_.push_back(blocks_.back() +
                        Index{starts[s] - starts[s - 1]} * (starts[s] - starts[s - 1]));
    }
    const auto rows = [&](const Floats& array, Index width, Index size = -1) {
      const auto all = values(array, "a table of scores", size < 0 ? starts.back() * width : size);
      check(std::ranges::all_of(all, [](float x) { return std::abs(x) < 1e15f; }),
            "the network gave a score that is too large or not a number");
      return runtime::Rows{all.data(), static_cast<int>(width)};
    };
    const runtime::Scheme& scheme = decoder.scheme();
    const Index width = decoder.relation_width();
    all_ = {0,
            rows(arrays[0], std::ssize(scheme.tags)),
            rows(arrays[1], std::ssize(scheme.fine_tags)),
            rows(arrays[2], 1),
            rows(arrays[3], 0, blocks_.back()),
            rows(arrays[4], width > 0 ? width : std::ssize(scheme.relations)),
            rows(arrays[5], width)};
  }

  runtime::Scores operator[](Index sentence) const {
    runtime::Scores own = all_;
    own.size = starts_[sentence + 1] - starts_[sentence];
    own.arcs = {all_.arcs.values + blocks_[sentence], own.size};
    for (auto* rows :
         {&own.tags, &own.fine_tags, &own.prepositions, &own.as_dependent, &own.as_head}) {
      rows->values = (*rows)[starts_[sentence]];
    }
    return own;
  }

 private:
  const Indices& starts_;
  std::vector<Index> blocks_{0};
  runtime::Scores all_;
};

class BoundDecoder {
 public:
  using Labels = std::array<std::vector<std::string>, 3>;  // tags, fine tags and relations
  using RankedPPs = std::tuple<GivenPPs::Arrays, Array<double>, Floats>;

  BoundDecoder(const Labels& labels, std::pair<bool, bool> convention, const Floats& weights,
               const Floats& bias, const py::dict& word_classes)
      : decoder_(scheme_of(labels, convention, word_classes), layer_of(labels, weights, bias),
                 runtime::fastest_kernels()),
        codec_(decoder_.scheme(), decoder_.labeller(), word_classes) {}

  py::tuple decide(const py::tuple& sentences, const ScoreArrays& arrays, py::handle asked,
                   const std::optional<RankedPPs>& ranked) const {
    const Request request(asked);
    const auto text = request.read(codec_, sentences);
    const ScoreTables tables(arrays, decoder_, text.starts);
    std::vector<Analysis> analyses(text.n_sentences());
    if (ranked) put_in(analyses, *ranked, text.starts);
    std::vector<runtime::Decoder::Workspace> workspaces(request.threads);
    for_each_sentence(text, request.threads, [&](int thread, Index s) {
      decoder_.tag(text.of(s), tables[s], analyses[s]);
      analyses[s].tree.has_features = text.has_features[s];
      if (!ranked) decoder_.find_pps(tables[s], request.options, workspaces[thread], analyses[s]);
      decoder_.parse(tables[s], request.options, workspaces[thread], analyses[s]);
    });
    return columns_of(analyses, sentences, text, codec_, request.options, 0);
  }

  py::tuple logits(const py::tuple& sentences, const ScoreArrays& arrays,
                   const GivenPPs::Arrays& pps) const {
    const auto text = codec_.read(sentences, false);
    const ScoreTables tables(arrays, decoder_, text.starts);
    return logits_of(decoder_, text, pps, 1, [&](int, Index s) { return tables[s]; });
  }

 private:
  static runtime::Scheme scheme_of(const Labels& labels, std::pair<bool, bool> convention,
                                   const py::dict& word_classes) {
    runtime::Scheme scheme{
        labels[0], labels[1], labels[2], {}, {convention.first, convention.second}};
    for (const std::string& tag : scheme.tags) {
      scheme.tag_classes.push_back(
          runtime::WordClass(word_classes.attr("get")(tag, 0).cast<int>()));
    }
    return scheme;
  }

  static runtime::RelationLayer layer_of(const Labels& labels, const Floats& weights,
                                         const Floats& bias) {
    const ConstDense matrix = matrix_of(weights, "weights");
    check(matrix.rows() == std::ssize(labels[2]), "each relation needs a row of weights");
    return {copied(finite(weights, "weights")), copied(finite(bias, "bias", matrix.rows())),
            static_cast<int>(matrix.cols())};
  }

  static void put_in(std::vector<Analysis>& analyses, const RankedPPs& ranked,
                     const Indices& starts) {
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

  runtime::Decoder decoder_;
  SentenceCodec codec_;
};

}  // namespace

void bind_runtime(py::module_& module) {
  module.def("kernel_names", &kernel_names);
  py::class_<BoundNetwork>(module, "Runtime", py::module_local())
      .def(py::init<const py::dict&, py::dict, const std::string&>(), "arrays"_a, "word_classes"_a,
           "kernels"_a)
      .def("decide", &BoundNetwork::decide, "sentences"_a, "request"_a)
      .def("logits", &BoundNetwork::logits, "sentences"_a, "pps"_a, "threads"_a);
  py::class_<BoundDecoder>(module, "Decoder", py::module_local())
      .def(py::init<const BoundDecoder::Labels&, std::pair<bool, bool>, const Floats&,
                    const Floats&, const py::dict&>(),
           "labels"_a, "convention"_a, "weights"_a, "bias"_a, "word_classes"_a)
      .def("decide", &BoundDecoder::decide, "sentences"_a, "scores"_a, "request"_a,
           "ranked"_a = py::none())
      .def("logits", &BoundDecoder::logits, "sentences"_a, "scores"_a, "pps"_a);
}

}  // namespace pparc
