#include "bindings/sentences.hpp"

#include "runtime/morphology/features.hpp"

namespace pparc {
namespace {

using runtime::InputWord;

// A sentence's column; empty if it has none. Nothing that runs Python code may happen while it is
// in use, since that could change the list.
class Column {
 public:
  Column(py::handle sentence, py::handle name, Index size = -1) : list_(sentence.attr(name)) {
    if (list_.is_none()) return;
    check(PyList_Check(list_.ptr()), "a column of a sentence is not a list");
    items_ = {PySequence_Fast_ITEMS(list_.ptr()), size_t(PyList_GET_SIZE(list_.ptr()))};
    check(size < 0 || size == std::ssize(items_), "the columns of a sentence differ in length");
  }

  explicit operator bool() const { return !list_.is_none(); }
  Index size() const { return std::ssize(items_); }
  py::handle operator[](Index i) const { return items_[i]; }

 private:
  py::object list_;
  std::span<PyObject*> items_;
};

int number_in(const py::dict& numbers, py::handle label, int unknown) {
  check(PyUnicode_Check(label.ptr()), "a tag is not a string");
  PyObject* const found = PyDict_GetItem(numbers.ptr(), label.ptr());
  return found ? static_cast<int>(PyLong_AsLong(found)) : unknown;
}

runtime::WordClass class_in(const py::dict& word_classes, py::handle tag) {
  return static_cast<runtime::WordClass>(number_in(word_classes, tag, 0));
}

py::tuple strings_of(const auto& labels, auto name) {
  py::tuple strings(labels.size());
  for (size_t i = 0; i < labels.size(); ++i) strings[i] = py::str(std::invoke(name, labels[i]));
  return strings;
}

py::dict numbers_of(const py::tuple& labels) {
  py::dict numbers;
  for (size_t i = 0; i < labels.size(); ++i) numbers[labels[i]] = i;
  return numbers;
}

// A string's bytes, copied to where they last as long as the batch.
std::string_view kept(py::handle string, std::pmr::memory_resource& memory) {
  const std::string_view text = utf8_of(string);
  char* const copy = static_cast<char*>(memory.allocate(text.size() + 1, 1));
  return {copy, std::ranges::copy(text, copy).out};
}

// Says whether the sentence has morphological features.
bool read_morphology(py::handle sentence, std::span<InputWord> words,
                     std::pmr::memory_resource& memory) {
  using runtime::feature_value;
  const Index n = std::ssize(words);
  const Column morphology(sentence, interned<"morphology">(), n);
  const Column lemmas(sentence, interned<"lemmas">(), n), misc(sentence, interned<"misc">(), n);
  for (Index i = 0; i < n; ++i) {
    InputWord& word = words[i];
    if (morphology) word.morphology = kept(morphology[i], memory);
    if (lemmas) word.lemma = kept(lemmas[i], memory);
    if (morphology && word.morphology != "_") {
      const std::string_view own = word.morphology;
      word.features = {.external_tag = runtime::upos_named(feature_value(own, "ExtPos=")),
                       .is_negation = feature_value(own, "Polarity=") == "Neg",
                       .is_possessive = feature_value(own, "Poss=") == "Yes",
                       .is_typo = feature_value(own, "Typo=") == "Yes",
                       .may_continue_typo = false};
    }
    if ((lemmas && word.lemma != "_") ||
        (misc && i > 0 && feature_value(utf8_of(misc[i - 1]), "SpaceAfter=") == "No")) {
      word.features.may_continue_typo = false;
    }
  }
  return bool(morphology);
}

py::list list_of(int size, auto item) {
  py::list items(size);
  for (int i = 0; i < size; ++i) PyList_SET_ITEM(items.ptr(), i, item(i));
  PyObject_GC_UnTrack(items.ptr());  // Strings and numbers make no cycles.
  return items;
}

// The features that were predicted, if any were, and those that the tree demands.
void write_features(py::handle sentence, const runtime::Analysis& analysis) {
  const runtime::Tree& tree = analysis.tree;
  bool has_any = !analysis.features.empty();
  for (int word = 1; word <= tree.size(); ++word) {
    has_any |=
        tree[word].features.is_typo || tree[word].features.external_tag != runtime::Upos::none;
  }
  if (!has_any) return;
  sentence.attr("morphology") = list_of(tree.size(), [&](int i) {
    const std::string_view own =
        analysis.features.empty() ? std::string_view() : analysis.features[i];
    return string_of(runtime::with_demanded_features(own, tree[i + 1].features)).release().ptr();
  });
}

}  // namespace

std::string_view utf8_of(py::handle text) {
  check(PyUnicode_Check(text.ptr()), "a word or label is not a string");
  Py_ssize_t size;
  if (const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size))
    return {bytes, size_t(size)};
  PyErr_Clear();
  return "\xef\xbf\xbd";
}

py::str string_of(std::string_view text) {
  PyObject* const string = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (!string) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(string);
}

SentenceCodec::SentenceCodec(const runtime::LabelSet& label_set, const runtime::Labeller& labeller,
                             py::dict word_classes)
    : word_classes_(std::move(word_classes)),
      tags_(strings_of(label_set.tags, std::identity{})),
      fine_tags_(strings_of(label_set.fine_tags, std::identity{})),
      relations_(strings_of(labeller.relations(), &runtime::Relation::name)),
      first_relation_(labeller.relations().data()) {
  tag_numbers_ = numbers_of(tags_), fine_tag_numbers_ = numbers_of(fine_tags_);
  if (label_set.languages.size() > 1) {
    language_numbers_ = numbers_of(strings_of(label_set.languages, std::identity{}));
  }
}

SentenceCodec::Words SentenceCodec::read(const py::tuple& sentences, bool with_morphology) const {
  Words found;
  found.text = std::make_unique<std::pmr::monotonic_buffer_resource>();
  for (const py::handle sentence : sentences) {
    const Column forms(sentence, interned<"words">());
    check(forms.size() <= runtime::kLongestSentence, "a sentence is too long");
    for (Index i = 0; i < forms.size(); ++i) {
      found.words.emplace_back().form = kept(forms[i], *found.text);
    }
    const auto own = std::span(found.words).last(forms.size());
    read_tags(sentence, own);
    found.sentences.push_back({{},
                               read_language(sentence),
                               with_morphology && read_morphology(sentence, own, *found.text)});
    found.starts.push_back(static_cast<int32_t>(found.words.size()));
  }
  for (size_t s = 0; s < found.sentences.size(); ++s) {
    found.sentences[s].words = {found.words.data() + found.starts[s],
                                found.words.data() + found.starts[s + 1]};
  }
  return found;
}

int SentenceCodec::read_language(py::handle sentence) const {
  if (language_numbers_.empty()) return runtime::kNoLanguage;
  const py::object source = attribute<"source">(sentence);
  const py::object code = source.is_none() ? source : attribute<"language">(source);
  return code.is_none() ? runtime::kNoLanguage
                        : number_in(language_numbers_, code, runtime::kNoLanguage);
}

void SentenceCodec::read_tags(py::handle sentence, std::span<InputWord> words) const {
  const Column tags(sentence, interned<"tags">(), std::ssize(words));
  for (Index i = 0; i < tags.size(); ++i) {
    words[i].is_tagged = true;
    words[i].tag_number = number_in(tag_numbers_, tags[i], -1);
    words[i].word_class = class_in(word_classes_, tags[i]);
    words[i].tag = runtime::upos_named(utf8_of(tags[i]));
  }
  const Column fine_tags(sentence, interned<"fine_tags">(), std::ssize(words));
  for (Index i = 0; i < fine_tags.size(); ++i) {
    words[i].fine_tag_number = number_in(fine_tag_numbers_, fine_tags[i], -1);
  }
}

py::object SentenceCodec::write(py::handle sentence, const runtime::Analysis& analysis,
                                bool with_tree) const {
  // The copy skips the constructor, whose checks would cost as much as the network's last layer.
  PyTypeObject* const type = Py_TYPE(sentence.ptr());
  const auto copy = py::reinterpret_steal<py::object>(type->tp_alloc(type, 0));
  if (!copy) throw py::error_already_set();
  for (const py::handle name : attribute<"__dataclass_fields__">(sentence))
    copy.attr(name) = sentence.attr(name);

  const runtime::Tree& tree = analysis.tree;
  const auto labels = [&](const py::tuple& names, auto number) {
    return list_of(tree.size(),
                   [&](int i) { return Py_NewRef(PyTuple_GET_ITEM(names.ptr(), number(i))); });
  };
  if (!tags_.empty() && attribute<"tags">(sentence).is_none()) {
    copy.attr(interned<"tags">()) = labels(tags_, [&](int i) { return analysis.tags[i]; });
  }
  if (!fine_tags_.empty() && attribute<"fine_tags">(sentence).is_none()) {
    copy.attr(interned<"fine_tags">()) =
        labels(fine_tags_, [&](int i) { return analysis.fine_tags[i]; });
  }
  if (with_tree) {
    copy.attr(interned<"heads">()) =
        list_of(tree.size(), [&](int i) { return py::int_(tree[i + 1].head).release().ptr(); });
    copy.attr(interned<"relations">()) =
        labels(relations_, [&](int i) { return tree[i + 1].relation - first_relation_; });
    if (!tree.has_features) write_features(copy, analysis);
  }
  if (!analysis.lemmas.empty() && attribute<"lemmas">(sentence).is_none()) {
    copy.attr("lemmas") =
        list_of(tree.size(), [&](int i) { return string_of(analysis.lemmas[i]).release().ptr(); });
  }
  return copy;
}

void SentenceCodec::append_labels(const runtime::Analysis& analysis, py::list& tags,
                                  py::list& relations) const {
  for (size_t i = 0; i < analysis.labels.size(); ++i) {
    if (!tags_.empty()) tags.append(tags_[analysis.tags[i]]);
    relations.append(relations_[analysis.labels[i].relations[0] - first_relation_]);
  }
}

runtime::Tree TreeReader::operator()(py::handle sentence) {
  runtime::Tree tree(static_cast<int>(Column(sentence, interned<"words">()).size()));
  if (const auto heads = attribute<"heads">(sentence).cast<std::optional<Indices>>()) {
    check(std::ssize(*heads) == tree.size(), "the columns of a sentence differ in length");
    set_heads(tree, *heads);
  }
  const Column tags(sentence, interned<"tags">(), tree.size());
  for (int i = 0; i < tags.size(); ++i) {
    tree[i + 1].word_class = class_in(word_classes_, tags[i]);
    tree[i + 1].tag = runtime::upos_named(utf8_of(tags[i]));
  }
  const Column relations(sentence, interned<"relations">(), tree.size());
  for (int i = 0; i < relations.size(); ++i)
    tree[i + 1].relation = &relation(utf8_of(relations[i]));
  return tree;
}

const runtime::Relation& TreeReader::relation(std::string_view name) {
  const auto known = relations_.find(name);
  return (known == relations_.end() ? relations_.emplace(name, name).first : known)->second;
}

void read_features(py::handle sentence, runtime::Tree& tree) {
  std::pmr::monotonic_buffer_resource memory;
  std::vector<InputWord> words(tree.size());
  tree.has_features = read_morphology(sentence, words, memory);
  for (int i = 0; i < tree.size(); ++i) tree[i + 1].features = words[i].features;
}

void set_heads(runtime::Tree& tree, std::span<const int32_t> heads) {
  for (int word = 1; const int32_t head : heads) {
    check(0 <= head && head <= tree.size() && !tree.dominates(word, head),
          "the heads make no tree");
    tree[word++].head = head;
  }
}

}  // namespace pparc
