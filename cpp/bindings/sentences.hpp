// Python's `Sentence` objects on their way into the runtime, and out of it.
#pragma once

#include <map>

#include "bindings/networks.hpp"
#include "runtime/decoder/decoder.hpp"

namespace pparc {

// Valid while the string lives. One that is not valid Unicode reads as U+FFFD.
std::string_view utf8_of(py::handle text);

// Reads and writes sentences for a scheme. It needs the GIL, and what it gives does not.
class SentenceCodec {
 public:
  // Sentences laid end to end, with a copy of their text.
  struct Words {
    std::span<const runtime::InputWord> of(Index sentence) const {
      return std::span(words).subspan(starts[sentence], starts[sentence + 1] - starts[sentence]);
    }
    Index n_sentences() const { return std::ssize(starts) - 1; }

    Indices starts{0};
    std::vector<runtime::InputWord> words;
    std::vector<bool> has_features;
    std::vector<char> text;
  };

  // `word_classes` gives the `WordClass` of every tag that pparc knows.
  SentenceCodec(const runtime::Scheme& scheme, const runtime::Labeller& labeller,
                py::dict word_classes);

  // Morphology is read only `for_trees`.
  Words read(const py::tuple& sentences, bool for_trees) const;

  // A copy with the analysis's tags where it has none and, if `with_tree`, with its tree.
  py::object write(py::handle sentence, const runtime::Analysis& analysis, bool with_tree) const;

 private:
  void read_tags(py::handle sentence, std::span<runtime::InputWord> words) const;

  py::dict word_classes_, tag_numbers_, fine_tag_numbers_;
  py::tuple tags_, fine_tags_, relations_;
  const runtime::Relation* first_relation_;
  py::str words_name_{"words"}, tags_name_{"tags"}, fine_tags_name_{"fine_tags"},
      heads_name_{"heads"}, relations_name_{"relations"}, fields_name_{"__dataclass_fields__"};
};

// The trees that sentences already have.
class TreeReader {
 public:
  explicit TreeReader(py::dict word_classes) : word_classes_(std::move(word_classes)) {}

  // Its relations last as long as this reader.
  runtime::Tree operator()(py::handle sentence);

 private:
  py::dict word_classes_;
  std::map<std::string, runtime::Relation, std::less<>> relations_;
};

// Gives a tree these heads, which must be one for each word and make no cycle.
void set_heads(runtime::Tree& tree, std::span<const int32_t> heads);

}  // namespace pparc
