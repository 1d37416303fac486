#include "bindings/row_columns.hpp"

#include <numeric>

namespace pparc {
namespace {

using runtime::Extent;
using runtime::PPRow;

// The Python objects of one sentence, from which the cells of its rows are taken.
class RowSentence {
 public:
  explicit RowSentence(py::object sentence)
      : object(std::move(sentence)),
        source(attribute<"source">(object)),
        excerpt(source.is_none() ? source : attribute<"excerpt">(source)),
        words(attribute<"words">(object)),
        tags_(attribute<"tags">(object)),
        spans_(attribute<"spans">(object)) {}

  py::object word(int position) const { return item(words, position); }
  py::object span(int position) const { return item(spans_, position); }

  py::object tag(int position) const {
    return position && tags_.is_none() ? py::str("_") : item(tags_, position);
  }

  py::object start(Extent extent) const { return item(span(extent.first), 1); }
  py::object end(Extent extent) const { return item(span(extent.last), 2); }

  py::object offsets(Extent extent) const {
    if (extent.first == extent.last || spans_.is_none()) return span(extent.first);
    return py::make_tuple(start(extent), end(extent));
  }

  // As the text has it; or for a treebank, spaced as its MISC says.
  py::object text(Extent extent) const {
    if (extent.first == 0) return py::none();
    if (excerpt.is_none() || spans_.is_none()) return joined(extent, attribute<"misc">(object));
    const auto origin = attribute<"start">(excerpt).cast<Py_ssize_t>();
    const py::slice part(start(extent).cast<Py_ssize_t>() - origin,
                         end(extent).cast<Py_ssize_t>() - origin, 1);
    return attribute<"text">(excerpt)[part];
  }

  py::object joined(Extent extent, const py::object& misc = py::none()) const {
    if (extent.first == extent.last) return word(extent.first);
    std::string all;
    for (int position = extent.first; position <= extent.last; ++position) {
      all += utf8_of(word(position));
      const bool is_glued =
          !misc.is_none() && utf8_of(item(misc, position)).find("SpaceAfter=No") != all.npos;
      if (position < extent.last && !is_glued) all += ' ';
    }
    return string_of(all);
  }

  py::object own_start() const { return excerpt.is_none() ? excerpt : attribute<"start">(excerpt); }

  py::object own_end() const {
    if (excerpt.is_none()) return excerpt;
    return py::int_(own_start().cast<size_t>() + py::len(attribute<"text">(excerpt)));
  }

  const py::object& own_text() const {
    if (!text_) text_ = attribute<"text">(object);
    return text_;
  }

  const py::object object, source, excerpt, words;

 private:
  // None if there is no such column, or the position is 0.
  static py::object item(const py::object& column, int position) {
    if (position == 0 || column.is_none()) return py::none();
    return py::reinterpret_borrow<py::sequence>(column)[position - 1];
  }

  const py::object tags_, spans_;
  mutable py::object text_;
};

using Cell = std::function<py::object(const RowSentence&, const PPRow&)>;
using Cells = std::map<std::string, Cell, std::less<>>;

py::object text_or_none(std::string_view text) {
  return text.empty() ? py::object(py::none()) : string_of(text);
}

py::object tuple_of(const auto& items, auto convert) {
  py::tuple all(std::size(items));
  for (size_t i = 0; const auto& item : items) all[i++] = convert(item);
  return all;
}

py::object role_of(const RowSentence&, const PPRow& row) {
  return text_or_none(row.meaning ? row.meaning->supersense->role : "");
}

py::object role_probability_of(const RowSentence&, const PPRow& row) {
  return row.meaning ? py::cast(row.meaning->role_probability) : py::none();
}

py::object supersense_of(const RowSentence&, const PPRow& row) {
  return text_or_none(row.meaning ? row.meaning->supersense->name : "");
}

// The fields of pparc/corpus/attachment.py's `Attachment`.
py::object attachment_of(const RowSentence& sentence, const PPRow& row) {
  const auto [head, probability] = row.candidates.front();
  const py::object others = tuple_of(std::span(row.candidates).subspan(1), [](auto& other) {
    return py::make_tuple(other.head, other.probability);
  });
  return py::make_tuple(head, row.preposition(), row.object, probability, others,
                        row.pp_probability, role_of(sentence, row),
                        role_probability_of(sentence, row), supersense_of(sentence, row));
}

// Each is a word, its probability and its offsets. A head that is left out comes first.
py::object alternatives_of(const RowSentence& sentence, const PPRow& row) {
  return tuple_of(std::span(row.candidates).subspan(row.head ? 1 : 0), [&](auto& other) {
    return py::make_tuple(sentence.word(other.head), other.probability, sentence.span(other.head));
  });
}

// The columns NAME_offsets, NAME_start and NAME_end.
void add_offsets(Cells& cells, const std::string& name, std::function<Extent(const PPRow&)> of) {
  cells[name + "_offsets"] = [of](auto& sentence, auto& row) { return sentence.offsets(of(row)); };
  cells[name + "_start"] = [of](auto& sentence, auto& row) { return sentence.start(of(row)); };
  cells[name + "_end"] = [of](auto& sentence, auto& row) { return sentence.end(of(row)); };
}

void add_word(Cells& cells, const std::string& name, int (*of)(const PPRow&)) {
  cells[name] = [of](auto& sentence, auto& row) { return sentence.word(of(row)); };
  cells[name + "_tag"] = [of](auto& sentence, auto& row) { return sentence.tag(of(row)); };
  add_offsets(cells, name, [of](const PPRow& row) { return Extent{of(row), of(row)}; });
}

void add_phrase(Cells& cells, const std::string& name, Extent PPRow::* extent) {
  cells[name] = [extent](auto& sentence, auto& row) { return sentence.text(row.*extent); };
  add_offsets(cells, name, extent);
}

void add_sentence_cells(Cells& cells) {
  const auto add = [&](const char* name, py::object (*of)(const RowSentence&)) {
    cells[name] = [of](auto& sentence, auto&) { return of(sentence); };
  };
  add("tree", [](auto& s) { return s.object; });
  add("sentence", [](auto& s) { return s.own_text(); });
  add("sentence_words", [](auto& s) { return s.words; });
  add("sentence_start", [](auto& s) { return s.own_start(); });
  add("sentence_end", [](auto& s) { return s.own_end(); });
  add("sentence_offsets", [](auto& s) -> py::object {
    return s.excerpt.is_none() ? s.excerpt : py::make_tuple(s.own_start(), s.own_end());
  });
  add("sentence_index", [](auto& s) -> py::object {
    return s.source.is_none() ? py::int_(0) : attribute<"ordinal">(s.source);
  });
  add("kept",
      [](auto& s) { return s.excerpt.is_none() ? s.excerpt : attribute<"kept">(s.excerpt); });
  add("document", [](auto& s) {
    if (!s.excerpt.is_none()) return attribute<"document">(s.excerpt);
    return s.source.is_none() ? s.source : attribute<"path">(s.source);
  });
  add("language",
      [](auto& s) { return s.source.is_none() ? s.source : attribute<"language">(s.source); });
}

void add_fact_cells(Cells& cells) {
  add_word(cells, "subject", [](auto& row) { return row.fact ? row.fact->subject : 0; });
  add_word(cells, "direct_object",
           [](auto& row) { return row.fact ? row.fact->direct_object : 0; });
  add_phrase(cells, "subject_phrase", &PPRow::subject_phrase);
  add_phrase(cells, "direct_object_phrase", &PPRow::direct_object_phrase);
  cells["negated"] = [](auto&, auto& row) {
    return py::cast(row.fact ? row.fact->is_negated : std::nullopt);
  };
  cells["passive"] = [](auto&, auto& row) {
    return py::cast(row.fact ? row.fact->is_passive : std::nullopt);
  };
  const auto of_conjuncts = [](py::object (RowSentence::*of)(int) const) {
    return [of](const RowSentence& sentence, const PPRow& row) -> py::object {
      if (!row.fact) return py::none();
      return tuple_of(row.fact->conjuncts, [&](int word) { return (sentence.*of)(word); });
    };
  };
  cells["conjuncts"] = of_conjuncts(&RowSentence::word);
  cells["conjunct_offsets"] = of_conjuncts(&RowSentence::span);
}

Cells all_cells() {
  Cells cells;
  add_word(cells, "preposition", [](auto& row) { return row.preposition(); });
  add_word(cells, "object", [](auto& row) { return row.object; });
  add_word(cells, "head", [](auto& row) { return row.head; });
  add_phrase(cells, "phrase", &PPRow::phrase);
  add_sentence_cells(cells);
  add_fact_cells(cells);
  const auto add = [&](const char* name, auto of) {
    cells[name] = [of](auto&, const PPRow& row) -> py::object { return of(row); };
  };
  add("preposition_position", [](auto& row) { return py::int_(row.preposition()); });
  add("object_position", [](auto& row) { return py::int_(row.object); });
  add("head_position", [](auto& row) { return py::int_(row.candidates.front().head); });
  add("probability", [](auto& row) { return py::float_(row.candidates.front().probability); });
  add("pp_probability", [](auto& row) { return py::float_(row.pp_probability); });
  add("relation", [](auto& row) { return text_or_none(row.relation ? row.relation : ""); });
  add("head_lemma", [](auto& row) { return text_or_none(row.head_lemma); });
  add("object_lemma", [](auto& row) { return text_or_none(row.object_lemma); });
  add("extent", [](auto& row) { return py::make_tuple(row.phrase.first, row.phrase.last); });
  cells["marker"] = [](auto& sentence, auto& row) { return sentence.joined(row.marker); };
  cells["role"] = role_of;
  cells["role_probability"] = role_probability_of;
  cells["supersense"] = supersense_of;
  cells["alternatives"] = alternatives_of;
  cells["attachment"] = attachment_of;
  return cells;
}

const Cell& cell_named(py::handle name) {
  static const Cells cells = all_cells();
  const auto found = cells.find(utf8_of(name));
  if (found == cells.end()) refuse("there is no column " + std::string(utf8_of(name)));
  return found->second;
}

}  // namespace

RowRequest::RowRequest(py::handle request, float least_pp_probability) {
  std::tie(columns, options.least_head_probability, options.predicates, with_decisions) =
      request.cast<std::tuple<py::tuple, double, bool, bool>>();
  options.least_pp_probability = least_pp_probability;
  options.lemmas = false;
  for (const py::handle name : columns) options.lemmas |= utf8_of(name).ends_with("_lemma");
}

std::string language_of(py::handle sentence) {
  const py::object source = attribute<"source">(sentence);
  const py::object code = source.is_none() ? source : attribute<"language">(source);
  return code.is_none() ? "en" : std::string(utf8_of(code));
}

py::tuple row_columns(const RowsBySentence& rows, const std::function<py::object(size_t)>& tagged,
                      const py::tuple& names) {
  std::vector<size_t> counts;
  for (const auto& own : rows) counts.push_back(own.size());
  const size_t total = std::accumulate(counts.begin(), counts.end(), size_t{0});
  std::vector<std::pair<const Cell*, py::list>> columns;
  for (const py::handle name : names) columns.emplace_back(&cell_named(name), total);

  for (size_t s = 0, number = 0; s < rows.size(); ++s) {
    if (rows[s].empty()) continue;
    const RowSentence sentence(tagged(s));
    for (const PPRow& row : rows[s]) {
      for (const auto& [cell, values] : columns) {
        PyList_SET_ITEM(values.ptr(), number, (*cell)(sentence, row).release().ptr());
      }
      ++number;
    }
  }
  py::dict by_name;
  for (size_t i = 0; i < columns.size(); ++i) by_name[names[i]] = columns[i].second;
  return py::make_tuple(counts, by_name);
}

}  // namespace pparc
