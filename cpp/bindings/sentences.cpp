#include "bindings/sentences.hpp"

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

std::string_view feature_in(std::string_view features, std::string_view name) {
  const size_t at = features.find(name);
  if (at == features.npos || (at > 0 && features[at - 1] != '|')) return {};
  features.remove_prefix(at + name.size());
  return features.substr(0, features.find('|'));
}

// Says whether the sentence has morphological features.
bool read_features(py::handle sentence, std::span<InputWord> words) {
  const Index n = std::ssize(words);
  const Column morphology(sentence, py::str("morphology"), n);
  const Column lemmas(sentence, py::str("lemmas"), n), misc(sentence, py::str("misc"), n);
  for (Index i = 0; i < n; ++i) {
    runtime::Features& found = words[i].features;
    if (const std::string_view own = morphology ? utf8_of(morphology[i]) : "_"; own != "_") {
      found = {.external_tag = runtime::upos_named(feature_in(own, "ExtPos=")),
               .is_negation = feature_in(own, "Polarity=") == "Neg",
               .is_possessive = feature_in(own, "Poss=") == "Yes",
               .is_typo = feature_in(own, "Typo=") == "Yes",
               .may_continue_typo = false};
    }
    if ((lemmas && utf8_of(lemmas[i]) != "_") ||
        (misc && i > 0 && feature_in(utf8_of(misc[i - 1]), "SpaceAfter=") == "No")) {
      found.may_continue_typo = false;
    }
  }
  return bool(morphology);
}

py::list list_of(int size, auto item) {
  py::list items(size);
  for (int i = 0; i < size; ++i) PyList_SET_ITEM(items.ptr(), i, item(i));
  return items;
}

void write_demanded_features(py::handle sentence, const runtime::Tree& tree) {
  py::object column;
  for (int word = 1; word <= tree.size(); ++word) {
    const runtime::Features& own = tree[word].features;
    if (!own.is_typo && own.external_tag == runtime::Upos::none) continue;
    if (!column) column = py::cast(std::vector<std::string>(tree.size(), "_"));
    const std::string tag(runtime::name_of(own.external_tag));
    column[py::int_(word - 1)] =
        tag.empty() ? "Typo=Yes" : "ExtPos=" + tag + (own.is_typo ? "|Typo=Yes" : "");
  }
  if (column) sentence.attr("morphology") = column;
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

SentenceCodec::SentenceCodec(const runtime::Scheme& scheme, const runtime::Labeller& labeller,
                             py::dict word_classes)
    : word_classes_(std::move(word_classes)),
      tags_(strings_of(scheme.tags, std::identity{})),
      fine_tags_(strings_of(scheme.fine_tags, std::identity{})),
      relations_(strings_of(labeller.relations(), &runtime::Relation::name)),
      first_relation_(labeller.relations().data()) {
  tag_numbers_ = numbers_of(tags_), fine_tag_numbers_ = numbers_of(fine_tags_);
  for (py::str* name : {&words_name_, &tags_name_, &fine_tags_name_, &heads_name_, &relations_name_,
                        &fields_name_}) {
    PyUnicode_InternInPlace(&name->ptr());  // or every use would miss the type's cache
  }
}

SentenceCodec::Words SentenceCodec::read(const py::tuple& sentences, bool for_trees) const {
  Words found;
  std::vector<size_t> ends;
  for (const py::handle sentence : sentences) {
    const Column forms(sentence, words_name_);
    check(forms.size() <= runtime::kLongestSentence, "a sentence is too long");
    for (Index i = 0; i < forms.size(); ++i) {
      const std::string_view form = utf8_of(forms[i]);
      found.text.insert(found.text.end(), form.begin(), form.end());
      ends.push_back(found.text.size());
    }
    found.words.resize(ends.size());
    const auto own = std::span(found.words).last(forms.size());
    read_tags(sentence, own);
    found.has_features.push_back(for_trees && read_features(sentence, own));
    found.starts.push_back(static_cast<int32_t>(ends.size()));
  }
  for (size_t i = 0, start = 0; i < ends.size(); start = ends[i++]) {
    found.words[i].form = {found.text.data() + start, ends[i] - start};
  }
  return found;
}

void SentenceCodec::read_tags(py::handle sentence, std::span<InputWord> words) const {
  const Column tags(sentence, tags_name_, std::ssize(words));
  for (Index i = 0; i < tags.size(); ++i) {
    words[i].is_tagged = true;
    words[i].tag_number = number_in(tag_numbers_, tags[i], -1);
    words[i].word_class = class_in(word_classes_, tags[i]);
    words[i].tag = runtime::upos_named(utf8_of(tags[i]));
  }
  const Column fine_tags(sentence, fine_tags_name_, std::ssize(words));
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
  for (const py::handle name : sentence.attr(fields_name_)) copy.attr(name) = sentence.attr(name);

  const runtime::Tree& tree = analysis.tree;
  const auto labels = [&](const py::tuple& names, auto number) {
    return list_of(tree.size(),
                   [&](int i) { return Py_NewRef(PyTuple_GET_ITEM(names.ptr(), number(i))); });
  };
  if (!tags_.empty() && sentence.attr(tags_name_).is_none()) {
    copy.attr(tags_name_) = labels(tags_, [&](int i) { return analysis.tags[i]; });
  }
  if (!fine_tags_.empty() && sentence.attr(fine_tags_name_).is_none()) {
    copy.attr(fine_tags_name_) = labels(fine_tags_, [&](int i) { return analysis.fine_tags[i]; });
  }
  if (with_tree) {
    copy.attr(heads_name_) =
        list_of(tree.size(), [&](int i) { return py::int_(tree[i + 1].head).release().ptr(); });
    copy.attr(relations_name_) =
        labels(relations_, [&](int i) { return tree[i + 1].relation - first_relation_; });
    if (!tree.has_features) write_demanded_features(copy, tree);
  }
  return copy;
}

runtime::Tree TreeReader::operator()(py::handle sentence) {
  const auto heads = sentence.attr("heads").cast<Indices>();
  runtime::Tree tree(static_cast<int>(heads.size()));
  set_heads(tree, heads);
  const Column tags(sentence, py::str("tags"), tree.size());
  for (int i = 0; i < tags.size(); ++i) {
    tree[i + 1].word_class = class_in(word_classes_, tags[i]);
    tree[i + 1].tag = runtime::upos_named(utf8_of(tags[i]));
  }
  const Column relations(sentence, py::str("relations"), tree.size());
  for (int i = 0; i < relations.size(); ++i) {
    const std::string_view name = utf8_of(relations[i]);
    auto known = relations_.find(name);
    if (known == relations_.end()) known = relations_.emplace(name, name).first;
    tree[i + 1].relation = &known->second;
  }
  return tree;
}

void set_heads(runtime::Tree& tree, std::span<const int32_t> heads) {
  for (int word = 1; const int32_t head : heads) {
    check(0 <= head && head <= tree.size() && !tree.dominates(word, head),
          "the heads make no tree");
    tree[word++].head = head;
  }
}

}  // namespace pparc
