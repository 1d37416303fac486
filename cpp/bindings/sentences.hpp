// Python's `Sentence` objects on their way into the runtime, and out of it.
#pragma once

#include <map>
#include <memory>
#include <memory_resource>

#include "bindings/attributes.hpp"
#include "bindings/networks.hpp"
#include "runtime/decoder/decoder.hpp"

namespace pparc {

// Valid while the string lives. One that is not valid Unicode reads as U+FFFD.
std::string_view utf8_of(py::handle text);

// The reverse. Bytes that are not valid UTF-8, as from a damaged model, become U+FFFD.
py::str string_of(std::string_view text);

// Reads and writes sentences for a label set. It needs the GIL, and what it gives does not.
class SentenceCodec {
 public:
  // Sentences laid end to end, with a copy of their text. It may be moved, but not copied.
  struct Words {
    Indices starts{0};
    std::vector<runtime::InputSentence> sentences;
    std::vector<runtime::InputWord> words;
    std::unique_ptr<std::pmr::monotonic_buffer_resource> text;
  };

  // `word_classes` gives the `WordClass` of every tag that pparc knows.
  SentenceCodec(const runtime::LabelSet& label_set, const runtime::Labeller& labeller,
                py::dict word_classes);

  // Lemmas and features are read only `with_morphology`.
  Words read(const py::tuple& sentences, bool with_morphology) const;

  // A copy in which the analysis fills the columns that it lacks. If `with_tree`, it gets the
  // analysis's tree too.
  py::object write(py::handle sentence, const runtime::Analysis& analysis, bool with_tree) const;

  // Appends each word's tag by the network, if it has tags, and its relation under its best head.
  void append_labels(const runtime::Analysis& analysis, py::list& tags, py::list& relations) const;

 private:
  void read_tags(py::handle sentence, std::span<runtime::InputWord> words) const;
  int read_language(py::handle sentence) const;

  py::dict word_classes_, tag_numbers_, fine_tag_numbers_, language_numbers_;
  py::tuple tags_, fine_tags_, relations_;
  const runtime::Relation* first_relation_;
};

// The trees that sentences already have.
class TreeReader {
 public:
  explicit TreeReader(py::dict word_classes) : word_classes_(std::move(word_classes)) {}

  // Its relations last as long as this reader. Without heads, it has only the sentence's tags.
  runtime::Tree operator()(py::handle sentence);

  const runtime::Relation& relation(std::string_view name);

 private:
  py::dict word_classes_;
  std::map<std::string, runtime::Relation, std::less<>> relations_;
};

// Gives a sentence's tree what UD's rules ask about its features, lemmas and spacing.
void read_features(py::handle sentence, runtime::Tree& tree);

// Gives a tree these heads, which must be one for each word and make no cycle.
void set_heads(runtime::Tree& tree, std::span<const int32_t> heads);

}  // namespace pparc
