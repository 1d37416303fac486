// The runtime's tree and UD's rules, for the Python code that edits other people's trees.
#include "bindings/analyses.hpp"
#include "runtime/decoder/validity.hpp"
#include "runtime/morphology/features.hpp"

namespace pparc {
namespace {

using namespace py::literals;
using Arcs = std::map<int, std::pair<int, py::str>>;  // the head and relation of some words

// A column of a sentence, indexed by position. Position 0 is blank, and so is a missing column.
py::tuple by_position(const py::object& column, int size) {
  const py::str blank("_");
  py::tuple items(size + 1);
  items[0] = blank;
  for (int i = 0; i < size; ++i) {
    items[i + 1] = column.is_none() ? py::object(blank) : py::object(py::list(column)[i]);
  }
  return items;
}

py::tuple heads_of(const runtime::Tree& tree) {
  py::tuple heads(tree.size() + 1);
  for (int word = 0; word <= tree.size(); ++word) heads[word] = tree[word].head;
  return heads;
}

// It cannot be changed, so it never has a cycle, and Python can read its columns as tuples.
// pparc/_native/trees.pyi documents its methods.
class DependencyTree {
 public:
  explicit DependencyTree(const py::object& given)
      : sentence(given),
        reader_(std::make_shared<TreeReader>(py::dict())),
        tree_((*reader_)(given)) {
    read_features(sentence, tree_);
    heads = heads_of(tree_);
    relations = by_position(sentence.attr("relations"), tree_.size());
    tags = by_position(sentence.attr("tags"), tree_.size());
  }

  py::object words() const {
    return py::handle(reinterpret_cast<PyObject*>(&PyRange_Type))(1, tree_.size() + 1);
  }

  py::tuple arc(int word) const { return py::make_tuple(heads[checked(word)], relations[word]); }

  std::vector<int> children(int head) const {
    std::vector<int> found;
    for (int word = 1; word <= tree_.size(); ++word) {
      if (tree_[word].head == head) found.push_back(word);
    }
    return found;
  }

  bool dominates(int ancestor, int word) const { return tree_.dominates(ancestor, checked(word)); }

  py::str feature(int word, const std::string& name) const {
    const py::object features =
        by_position(sentence.attr("morphology"), tree_.size())[checked(word)];
    return string_of(runtime::feature_value(utf8_of(features), name + "="));
  }

  std::vector<int> nonprojective() const { return runtime::nonprojective_words(tree_); }

  py::set relation_violations() const {
    py::set found;
    runtime::find_violations(tree_, [&](const runtime::Violation& violation) {
      found.add(described(violation));
      return false;
    });
    return found;
  }

  py::set punctuation_violations() const {
    py::set found;
    for (const auto& violation : runtime::punctuation_violations(tree_)) {
      found.add(described(violation));
    }
    return found;
  }

  DependencyTree with_arcs(const Arcs& arcs) const {
    DependencyTree changed = *this;
    py::list names(relations);
    for (const auto& [word, arc] : arcs) {
      check(word != 0, "the root has no arc");
      changed.tree_[checked(word)].head = 0;
    }
    for (const auto& [word, arc] : arcs) {
      const auto& [head, relation] = arc;
      check(!changed.tree_.dominates(word, checked(head)), "the heads make no tree");
      changed.tree_[word].head = head;
      changed.tree_[word].relation = &reader_->relation(utf8_of(relation));
      names[word] = relation;
    }
    changed.heads = heads_of(changed.tree_);
    changed.relations = py::tuple(names);
    return changed;
  }

  DependencyTree with_projective_punctuation(const std::vector<int>& keep, int phrase) const {
    DependencyTree changed = *this;
    for (const int mark : keep) changed.tree_[checked(mark)].is_pinned = true;
    runtime::reattach_punctuation(changed.tree_, phrase);
    for (const int mark : keep) changed.tree_[mark].is_pinned = false;
    changed.heads = heads_of(changed.tree_);
    return changed;
  }

  py::object sentence;
  py::tuple heads, relations, tags;

 private:
  int checked(int position) const {
    check(0 <= position && position <= tree_.size(), "a position is outside its sentence");
    return position;
  }

  py::tuple described(const runtime::Violation& violation) const {
    py::tuple words = py::make_tuple(violation.word);
    if (violation.other != 0) words = py::make_tuple(violation.word, violation.other);
    return py::make_tuple(string_of(runtime::rule_name(violation, tree_)), words);
  }

  std::shared_ptr<TreeReader> reader_;  // It owns the relations of this tree and of its copies.
  runtime::Tree tree_;
};

template <class Enum>
py::frozenset names_up_to(Enum last) {
  py::set names;
  for (int number = 1; number <= static_cast<int>(last); ++number) {
    names.add(string_of(runtime::name_of(static_cast<Enum>(number))));
  }
  return py::frozenset(names);
}

bool is_universal(const py::iterable& names) {
  std::vector<runtime::Relation> relations;
  for (const py::handle name : names) relations.emplace_back(utf8_of(name));
  return runtime::is_universal(relations);
}

bool suits_head(const py::str& relation, const py::str& of_head) {
  return runtime::suits_head(runtime::Relation(utf8_of(relation)).base,
                             runtime::Relation(utf8_of(of_head)).base);
}

}  // namespace

void bind_dependency_tree(py::module_& module) {
  module.attr("UD_TAGS") = names_up_to(runtime::Upos::x);
  module.attr("UD_RELATIONS") = names_up_to(runtime::Deprel::xcomp);
  module.def("is_universal", &is_universal, "relations"_a);
  module.def("suits_head", &suits_head, "relation"_a, "of_head"_a);
  using Tree = DependencyTree;
  py::class_<Tree>(module, "DependencyTree", py::module_local())
      .def(py::init<const py::object&>(), "sentence"_a)
      .def_readonly("sentence", &Tree::sentence)
      .def_readonly("heads", &Tree::heads)
      .def_readonly("relations", &Tree::relations)
      .def_readonly("tags", &Tree::tags)
      .def_property_readonly("words", &Tree::words)
      .def("arc", &Tree::arc, "word"_a)
      .def("children", &Tree::children, "head"_a)
      .def("dominates", &Tree::dominates, "ancestor"_a, "word"_a)
      .def("feature", &Tree::feature, "word"_a, "name"_a)
      .def("nonprojective", &Tree::nonprojective)
      .def("relation_violations", &Tree::relation_violations)
      .def("punctuation_violations", &Tree::punctuation_violations)
      .def("with_arcs", &Tree::with_arcs, "arcs"_a)
      .def("with_projective_punctuation", &Tree::with_projective_punctuation, "keep"_a, "phrase"_a);
}

}  // namespace pparc
