// The runtime's work on trees whose heads are already known.
#include "bindings/analyses.hpp"
#include "runtime/clauses.hpp"
#include "runtime/phrases.hpp"

namespace pparc {
namespace {

using namespace py::literals;

py::list label_trees(const py::tuple& sentences, const Ints& heads, const Floats& scores,
                     const std::vector<std::string>& relations, const Array<bool>& pinned) {
  check(!relations.empty(), "there must be a relation");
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
  });
  py::list trees;
  for (size_t s = 0; s < analyses.size(); ++s) {
    trees.append(codec.write(sentences[s], analyses[s], true));
  }
  return trees;
}

// A sentence's words and fine tags, which last as long as this does.
struct Spellings {
  Spellings() = default;
  Spellings(py::handle sentence, size_t size) : forms(sentence.attr("words")) {
    if (const py::object own = sentence.attr("fine_tags"); !own.is_none()) fine_tags = own;
    check(forms.size() == size && (fine_tags.empty() || fine_tags.size() == size),
          "the columns of a sentence differ in length");
    words.reserve(size);
    for (const py::handle form : forms) words.push_back({utf8_of(form), {}});
    for (size_t i = 0; const py::handle tag : fine_tags) words[i++].fine_tag = utf8_of(tag);
  }

  py::tuple forms, fine_tags;
  std::vector<runtime::Clauses::Word> words;
};

int32_t minus_one_if_unknown(std::optional<bool> answer) { return answer ? *answer : -1; }

// Each row of `pps` has a sentence's number, and the positions of a head, preposition and object.
// Gives a row for each, and the conjuncts of those that have any, by the number of the row.
py::tuple read_phrases(const py::tuple& trees, const Ints& pps, std::pair<bool, bool> convention,
                       const py::dict& word_classes, const std::vector<bool>& is_english) {
  check(is_english.size() == trees.size(), "each sentence needs a language");
  check(pps.ndim() == 2 && pps.shape(1) == 4, "a PP needs four numbers");
  const auto rows = values(pps, "pps");
  Ints found({pps.shape(0), Index{9}});
  py::dict conjuncts;
  int32_t* to = found.mutable_data();
  TreeReader read_tree(word_classes);
  for (size_t at = 0; at < rows.size();) {
    const int32_t sentence = rows[at];
    check(0 <= sentence && static_cast<size_t>(sentence) < trees.size(), "a PP has no sentence");
    const runtime::Tree tree = read_tree(trees[sentence]);
    const runtime::Constituents parts(tree, {convention.first, convention.second});
    const auto english =
        is_english[sentence] ? Spellings(trees[sentence], tree.size()) : Spellings();
    const runtime::Clauses clauses(tree, english.words);
    for (; at < rows.size() && rows[at] == sentence; at += 4) {
      const int head = rows[at + 1], preposition = rows[at + 2], object = rows[at + 3];
      check(0 <= head && 0 < std::min(preposition, object) &&
                std::max({head, preposition, object}) <= tree.size(),
            "a PP leaves its sentence");
      const runtime::Extent marker = parts.marker(preposition, object);
      const runtime::Extent phrase = parts.phrase(marker.first, object);
      const bool is_predicate = parts.is_predicate(head, object);
      const runtime::Fact fact = clauses.fact(is_predicate ? object : head, object);
      for (const int32_t cell :
           {marker.first, marker.last, phrase.first, phrase.last, int{is_predicate}, fact.subject,
            fact.direct_object, minus_one_if_unknown(fact.is_negated),
            minus_one_if_unknown(fact.is_passive)}) {
        *to++ = cell;
      }
      if (!fact.conjuncts.empty()) conjuncts[py::int_(at / 4)] = py::cast(fact.conjuncts);
    }
  }
  return py::make_tuple(found, conjuncts);
}

}  // namespace

void bind_trees(py::module_& module) {
  module.def("label_trees", &label_trees, "sentences"_a, "heads"_a, "scores"_a, "relations"_a,
             "pinned"_a);
  module.def("read_phrases", &read_phrases, "trees"_a, "pps"_a, "convention"_a, "word_classes"_a,
             "is_english"_a);
}

}  // namespace pparc
