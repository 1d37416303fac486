// The parser and the tagger. Python owns every array; these functions check them and drop the GIL.
#include "bindings/sentence_arrays.hpp"

#include <pybind11/stl.h>

#include "bindings/interrupt.hpp"
#include "parser/graph_parser.hpp"
#include "parser/tagging/greedy_tagger.hpp"

namespace py = pybind11;

namespace pparc::parser {
namespace {

using Integers = Array<int32_t>;
using Hashes = Array<uint32_t>;

// Tuples in the order of their Python twins.
using CorpusArrays = std::tuple<Integers, Hashes, Hashes, Integers, Integers, Integers>;
using TaggerArrays = std::tuple<Integers, Hashes, Integers, Integers, Hashes>;
using SearchSettings = std::tuple<int, bool, std::vector<Array<Quantised>>, int, float, float>;

constexpr int64_t kSmallestTable = 1 << 12, kLargestTable = 1 << 30;
constexpr int64_t kMostClasses = kSmallestTable / 2;

template <class T>
std::span<T> checked_table(std::span<T> weights) {
  check(std::has_single_bit(weights.size()) && kSmallestTable <= std::ssize(weights) &&
            std::ssize(weights) <= kLargestTable,
        "a table of weights must have a power of two entries, from 2^12 to 2^30");
  return weights;
}

WeightTable<Quantised> quantised_table(const Array<Quantised>& weights) {
  return WeightTable<Quantised>(checked_table(values(weights, "weights")));
}

int checked_threads(int threads) {
  check(1 <= threads && threads <= 1024, "threads must be from 1 to 1024");
  return threads;
}

float checked_trust(float trust) {
  check(0 <= trust && trust < 1e6f, "trust is out of range");
  return trust;
}

// A row for each word, or no rows at all.
template <class Row, class T>
std::span<const Row> optional_rows(const Array<T>& array, const std::string& name, int64_t words) {
  return rows<Row>(array, name, array.size() == 0 ? 0 : words);
}

HashedCorpus corpus_of(const CorpusArrays& arrays) {
  const auto& [starts, forms, analyses, hook_starts, hook_rows, opinions] = arrays;
  HashedCorpus corpus;
  corpus.forms = rows<Form>(forms, "forms");
  corpus.analyses = rows<Analysis>(analyses, "analyses", std::ssize(corpus.forms));
  corpus.sentences = sentence_offsets(starts, std::ssize(corpus.forms));
  corpus.hook_rows = rows<HookRow>(hook_rows, "hook_rows");
  corpus.hook_offsets = {offsets(hook_starts, "hook_starts", std::ssize(corpus.hook_rows))};
  check(corpus.hook_offsets.count() == corpus.sentences.count(),
        "hook_starts and starts differ in length");

  bool sound = std::ranges::all_of(corpus.analyses, [](const Analysis& analysis) {
    return static_cast<uint32_t>(analysis.kind) < kKinds;
  });
  check(sound, "analyses has an unknown kind of word");
  for (int64_t s = 0; s < corpus.sentences.count(); ++s) {
    const int words = corpus.sentences.length(s);
    for (const auto& [dependent, head, feature] : corpus.hook_offsets.of(corpus.hook_rows, s)) {
      sound &= 1 <= dependent && dependent <= words && 0 <= head && head <= words &&
               head != dependent && 0 <= feature && feature < INT32_MAX;
    }
  }
  check(sound, "hook_rows has a row that is no arc of its sentence");

  corpus.opinions = optional_rows<Opinion>(opinions, "opinions", std::ssize(corpus.forms));
  for (int64_t s = 0; s < corpus.sentences.count(); ++s) {
    for (int word = 0; const Opinion& opinion : corpus.opinions_of(s)) {
      sound &=
          opinion.head != ++word && 0 <= opinion.head && opinion.head <= corpus.sentences.length(s);
    }
  }
  check(sound, "opinions has a head that is not another word of its sentence");
  return corpus;
}

// A head for each word, from `lowest` to the length of its sentence, and never the word itself.
std::span<const int32_t> heads_of(const Integers& array, SentenceOffsets sentences, int lowest) {
  const auto heads = values(array, "heads", sentences.starts.back());
  bool sound = true;
  for (int64_t s = 0; s < sentences.count(); ++s) {
    int word = 0;
    for (const int head : sentences.of(heads, s)) {
      sound &= head != ++word && lowest <= head && head <= sentences.length(s);
    }
  }
  check(sound, "a head is not another word of its sentence");
  return heads;
}

std::span<const int32_t> trees_of(const Integers& array, SentenceOffsets sentences) {
  const auto all = heads_of(array, sentences, 0);
  bool sound = true;
  for (int64_t s = 0; s < sentences.count(); ++s) {
    const auto heads = sentences.of(all, s);
    sound &= heads.empty() || std::ranges::count(heads, 0) == 1;
    for (int above : heads) {
      for (size_t step = 0; sound && above != 0; above = heads[above - 1]) {
        sound = ++step < heads.size();
      }
    }
  }
  check(sound, "heads do not form trees");
  return all;
}

SearchConfig search_of(const SearchSettings& settings) {
  const auto& [order, projective, pruners, heads, width, trust] = settings;
  check(1 <= order && order <= 3, "order must be 1, 2 or 3");
  check(1 <= heads && 0 <= width && width < 1e6f, "the beam must keep at least one head");
  check(!pruners.empty(), "there must be a pruner");
  SearchConfig search{order, projective, {}, {heads, width}, checked_trust(trust)};
  for (const auto& pruner : pruners) search.pruners.push_back(quantised_table(pruner));
  return search;
}

LabelUses label_uses_of(const Integers& uses) {
  check(1 <= uses.size() && uses.size() <= kMostClasses, "there must be 1 to 2048 labels");
  return values(uses, "label_uses");
}

TaggerInput tagger_input_of(const TaggerArrays& arrays) {
  const auto& [starts, form_array, groups, group_sizes, hints] = arrays;
  const auto forms = rows<Form>(form_array, "forms");
  return {sentence_offsets(starts, std::ssize(forms)), forms,
          indices(groups, "groups", std::ssize(forms), 0, group_sizes.size()),
          indices(group_sizes, "group_sizes", -1, 1, kMostClasses + 1),
          optional_rows<Hint>(hints, "hints", std::ssize(forms))};
}

// One epoch's view of a trainer's arrays, which it keeps alive.
class AdaGradEpoch {
 public:
  AdaGradEpoch(Array<float> weights, Array<float> history, int64_t steps, float rate, float dropout,
               uint64_t seed, int threads, py::object report)
      : weights_(std::move(weights)),
        state_(std::move(history)),
        steps_(steps),
        settings_{rate, dropout, seed, checked_threads(threads)},
        report_(std::move(report)) {
    check(0 <= steps && steps < int64_t{1} << 48, "steps is out of range");
    check(0 < rate && rate <= 100, "the learning rate must be above 0 and at most 100");
    check(0 <= dropout && dropout < 1, "dropout must be at least 0 and below 1");
  }

  // Runs train(trainer, poll), and returns the steps taken in all epochs so far.
  template <class Train>
  int64_t run(Train&& train) {
    const auto weights = checked_table(writable(weights_, "weights"));
    const auto history = writable(state_, "history", std::ssize(weights) * 3);
    finite(weights_, "weights");
    AveragedAdaGrad trainer(weights,
                            {reinterpret_cast<AdaGradState*>(history.data()), weights.size()},
                            steps_, settings_);
    const Poll poll = python_poll(report_);
    py::gil_scoped_release released;
    train(trainer, poll);
    return trainer.steps();
  }

 private:
  Array<float> weights_, state_;
  int64_t steps_;
  AveragedAdaGrad::Settings settings_;
  py::object report_;
};

// Strings arrive as one, each ended by a zero byte.
std::vector<std::string_view> split(const py::bytes& joined) {
  std::vector<std::string_view> texts;
  std::string_view rest = joined;
  for (size_t end; (end = rest.find('\0')) != rest.npos; rest.remove_prefix(end + 1)) {
    texts.push_back(rest.substr(0, end));
  }
  return texts;
}

Hashes hash_texts(const py::bytes& joined) {
  const auto texts = split(joined);
  Hashes hashes(std::ssize(texts));
  std::ranges::transform(texts, hashes.mutable_data(), hash_text);
  return hashes;
}

Hashes hash_forms(const py::bytes& joined, const py::bytes& joined_lower) {
  const auto words = split(joined), lower = split(joined_lower);
  check(words.size() == lower.size(), "the two texts differ in their number of words");
  Hashes forms({words.size(), sizeof(Form) / sizeof(Hash)});
  std::ranges::transform(words, lower, reinterpret_cast<Form*>(forms.mutable_data()), hash_form);
  return forms;
}

Integers tag_words(const TaggerArrays& arrays, const Array<Quantised>& weights, int threads) {
  const TaggerInput input = tagger_input_of(arrays);
  const auto table = quantised_table(weights);
  Integers result(std::ssize(input.forms));
  const auto classes = writable(result, "classes");
  {
    py::gil_scoped_release released;
    tag(input, table, checked_threads(threads), python_poll(), classes);
  }
  return result;
}

int64_t tagger_epoch(AdaGradEpoch& epoch, const TaggerArrays& arrays, const Integers& classes) {
  const TaggerInput input = tagger_input_of(arrays);
  const auto gold = values(classes, "classes", std::ssize(input.forms));
  const auto in_group = [&](int index, int group) { return index < input.group_sizes[group]; };
  check(std::ranges::equal(gold, input.groups, in_group), "a class is not one of its group's");
  return epoch.run([&](auto&... rest) { train_tagger(input, gold, rest...); });
}

int64_t pruner_epoch(AdaGradEpoch& epoch, const CorpusArrays& arrays, const Integers& heads,
                     int held_out, int folds) {
  const HashedCorpus corpus = corpus_of(arrays);
  const auto gold = trees_of(heads, corpus.sentences);
  return epoch.run([&](auto&... rest) { train_pruner(corpus, gold, held_out, folds, rest...); });
}

int64_t tree_epoch(AdaGradEpoch& epoch, const CorpusArrays& arrays, const Integers& heads,
                   const SearchSettings& settings) {
  const HashedCorpus corpus = corpus_of(arrays);
  const auto gold = trees_of(heads, corpus.sentences);
  const SearchConfig search = search_of(settings);
  return epoch.run([&](auto&... rest) { train_trees(corpus, gold, search, rest...); });
}

int64_t labeller_epoch(AdaGradEpoch& epoch, const CorpusArrays& arrays, const Integers& heads,
                       const Integers& labels, const Integers& label_uses) {
  const HashedCorpus corpus = corpus_of(arrays);
  const auto trees = trees_of(heads, corpus.sentences);
  const LabelUses uses = label_uses_of(label_uses);
  const auto gold = indices(labels, "labels", std::ssize(trees), 0, std::ssize(uses));
  return epoch.run([&](auto&... rest) { train_labeller(corpus, trees, gold, uses, rest...); });
}

std::pair<Integers, Array<float>> parse_corpus(
    const CorpusArrays& arrays, const Integers& pin_array, const SearchSettings& settings,
    const Array<Quantised>& tree, const Array<Quantised>& labeller, const Integers& label_uses,
    float label_trust, int threads, const py::object& report) {
  const HashedCorpus corpus = corpus_of(arrays);
  const auto pins = heads_of(pin_array, corpus.sentences, -1);
  const ParserWeights model{search_of(settings), quantised_table(tree), quantised_table(labeller),
                            label_uses_of(label_uses), checked_trust(label_trust)};
  std::pair result{Integers(std::ssize(pins)), Array<float>({pin_array.size(), label_uses.size()})};
  const auto heads = writable(result.first, "heads");
  const auto scores = writable(result.second, "label scores");
  const Poll poll = python_poll(report);
  {
    py::gil_scoped_release released;
    parse(corpus, pins, model, checked_threads(threads), poll, heads, scores);
  }
  return result;
}

Integers projectivise_trees(const Integers& starts, const Integers& heads) {
  const SentenceOffsets sentences = sentence_offsets(starts, heads.size());
  const auto trees = trees_of(heads, sentences);
  Integers result(std::ssize(trees));
  const auto lifted = writable(result, "heads");
  Heads tree;
  for (int64_t s = 0; s < sentences.count(); ++s) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    assign_heads(sentences.of(trees, s), tree);
    projectivise(tree);
    std::copy(tree.begin() + 1, tree.end(), sentences.of(lifted, s).begin());
  }
  return result;
}

}  // namespace

void bind_parser(py::module_& module) {
  using namespace py::literals;
  py::class_<AdaGradEpoch>(module, "AdaGradEpoch", py::module_local())
      .def(py::init<Array<float>, Array<float>, int64_t, float, float, uint64_t, int, py::object>(),
           "weights"_a.noconvert(), "history"_a.noconvert(), "steps"_a, "rate"_a, "dropout"_a,
           "seed"_a, "threads"_a, "report"_a)
      .def("train_tagger", &tagger_epoch, "words"_a, "classes"_a)
      .def("train_pruner", &pruner_epoch, "corpus"_a, "heads"_a, "held_out"_a, "folds"_a)
      .def("train_trees", &tree_epoch, "corpus"_a, "heads"_a, "search"_a)
      .def("train_labeller", &labeller_epoch, "corpus"_a, "heads"_a, "labels"_a, "label_uses"_a);

  module.attr("PRUNER_UNIT") = kPrunerUnit;
  module.def("hash_texts", &hash_texts, "joined"_a);
  module.def("hash_forms", &hash_forms, "joined"_a, "joined_lower"_a);
  module.def("tag", &tag_words, "words"_a, "weights"_a, "threads"_a);
  module.def("parse", &parse_corpus, "corpus"_a, "pins"_a, "search"_a, "tree"_a, "labeller"_a,
             "label_uses"_a, "label_trust"_a, "threads"_a, "report"_a = py::none());
  module.def("projectivise", &projectivise_trees, "starts"_a, "heads"_a);
}

}  // namespace pparc::parser
