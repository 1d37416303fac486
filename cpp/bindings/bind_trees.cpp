// The runtime's work on trees whose heads are already known.
#include "bindings/analyses.hpp"

namespace pparc {
namespace {

using namespace py::literals;

// A column for each sentence, which is empty if nothing was predicted.
using Predicted = std::vector<std::vector<std::string>>;

// Features and lemmas go only to sentences that lack them, and have no say in the relations.
py::list label_trees(const py::tuple& sentences, const Ints& heads, const Floats& scores,
                     const std::vector<std::string>& relations, const Array<bool>& pinned,
                     Predicted features, Predicted lemmas) {
  check(!relations.empty(), "there must be a relation");
  check(features.size() == sentences.size() && lemmas.size() == sentences.size(),
        "each sentence needs its features and lemmas");
  const runtime::Labeller labeller(relations);
  const SentenceCodec codec({}, labeller, {});
  const auto text = codec.read(sentences, true);
  const Index n_words = text.starts.back();
  const auto all_heads = values(heads, "heads", n_words);
  const auto is_pinned = values(pinned, "pinned", n_words);
  const auto table = values(scores, "scores", n_words * std::ssize(relations));
  check(std::ranges::all_of(table, [](float x) { return x < 1e30f; }),
        "a score is too large or not a number");
  const runtime::Rows rows{table.data(), static_cast<int>(relations.size())};

  std::vector<runtime::Analysis> analyses(text.sentences.size());
  for_each_sentence(text, 1, [&](int, Index s) {
    const runtime::InputSentence& sentence = text.sentences[s];
    runtime::Tree& tree = analyses[s].tree = runtime::Tree(static_cast<int>(sentence.words.size()));
    tree.has_features = sentence.has_features;
    set_heads(tree, all_heads.subspan(text.starts[s], tree.size()));
    for (int i = 0; const runtime::InputWord& word : sentence.words) {
      tree[i + 1].tag = word.tag, tree[i + 1].features = word.features;
      tree[i + 1].is_pinned = is_pinned[text.starts[s] + i];
      ++i;
    }
    labeller.label({rows[text.starts[s]], rows.stride}, tree);
    for (auto* column : {&(analyses[s].features = std::move(features[s])),
                         &(analyses[s].lemmas = std::move(lemmas[s]))}) {
      check(column->empty() || std::ssize(*column) == tree.size(), "a column has the wrong length");
      for (int word = 1; word <= std::ssize(*column); ++word) {
        if (tree[word].base() == runtime::Deprel::goeswith) (*column)[word - 1] = "_";
      }
    }
  });
  py::list trees;
  for (size_t s = 0; s < analyses.size(); ++s) {
    trees.append(codec.write(sentences[s], analyses[s], true));
  }
  return trees;
}

}  // namespace

void bind_trees(py::module_& module) {
  module.def("label_trees", &label_trees, "sentences"_a, "heads"_a, "scores"_a, "relations"_a,
             "pinned"_a, "features"_a, "lemmas"_a);
}

}  // namespace pparc
