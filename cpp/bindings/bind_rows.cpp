// Rows from decisions that Python holds: those of a ranker, or the PPs of a gold tree.
#include "bindings/analyses.hpp"
#include "bindings/row_columns.hpp"

namespace pparc {
namespace {

using namespace py::literals;

// The columns that a Python sentence has. Whatever has features is taken to mark everything.
class GivenColumns : public runtime::WordColumns {
 public:
  GivenColumns(py::handle sentence, size_t size)
      : code_(language_of(sentence)),
        forms_(column(attribute<"words">(sentence), size)),
        fine_tags_(column(attribute<"fine_tags">(sentence), size)),
        features_(column(attribute<"morphology">(sentence), size)),
        lemmas_(column(attribute<"lemmas">(sentence), size)) {
    language = code_;
    marks_negation = marks_passive = !features_.empty();
  }

  std::string_view form(int word) const override { return at(forms_, word); }
  std::string_view fine_tag(int word) const override { return at(fine_tags_, word); }
  std::string features(int word) const override { return std::string(at(features_, word)); }
  std::string lemma(int word) const override { return std::string(at(lemmas_, word)); }

 private:
  static py::tuple column(const py::object& list, size_t size) {
    if (list.is_none()) return py::tuple();
    check(py::len(list) == size, "the columns of a sentence differ in length");
    return list;
  }

  static std::string_view at(const py::tuple& column, int word) {
    return word < 1 || column.empty() ? "_" : utf8_of(column[word - 1]);
  }

  std::string code_;
  py::tuple forms_, fine_tags_, features_, lemmas_;
};

// The arrays of pparc/models/decisions.py's `Decisions`, as the runtime's analyses.
std::vector<runtime::Analysis> analyses_of(py::handle decisions, const Indices& starts) {
  GivenPPs given(decisions.attr("instances").attr("arrays").cast<GivenPPs::Arrays>(), starts);
  std::vector<runtime::Analysis> analyses(given.of_sentence.size());
  std::vector<runtime::PP*> pps;
  Index n_candidates = 0;
  for (size_t s = 0; s < analyses.size(); ++s) {
    for (runtime::PP& pp : analyses[s].pps = std::move(given.of_sentence[s])) {
      check(!pp.candidates.empty(), "a PP has no candidate");
      pps.push_back(&pp), n_candidates += std::ssize(pp.candidates);
    }
  }

  using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;
  const auto numbers = [](py::handle array, Index size) {
    const auto all = array.cast<Doubles>();
    check(all.size() == size, "the columns of the decisions differ in length");
    return std::vector<double>(all.data(), all.data() + size);
  };
  const auto of_candidates = numbers(decisions.attr("probabilities"), n_candidates);
  const auto of_pps = numbers(decisions.attr("object_probabilities"), std::ssize(pps));
  for (size_t i = 0, c = 0; i < pps.size(); ++i) {
    pps[i]->probability = static_cast<float>(of_pps[i]);
    for (auto& candidate : pps[i]->candidates) candidate.probability = of_candidates[c++];
  }
  if (const py::object table = decisions.attr("supersenses"); !table.is_none()) {
    const Index width = std::ssize(runtime::all_supersenses());
    const auto all = numbers(table, width * std::ssize(pps));
    for (auto row = all.begin(); runtime::PP* pp : pps)
      pp->supersenses.assign(row, row + width), row += width;
  }
  if (const py::object heads = decisions.attr("heads"); !heads.is_none()) {
    const Index size = Index{starts.back()} * runtime::kLikeliestHeads;
    const auto places = numbers(heads[py::int_(0)], size),
               weights = numbers(heads[py::int_(1)], size);
    for (size_t s = 0, i = 0; s < analyses.size(); ++s) {
      analyses[s].heads.resize(starts[s + 1] - starts[s]);
      for (auto& likeliest : analyses[s].heads) {
        for (auto& head : likeliest) head = {static_cast<int>(places[i]) + 1, weights[i]}, ++i;
      }
    }
  }
  return analyses;
}

py::tuple read_rows(const py::tuple& sentences, py::handle decisions, py::handle asked,
                    float least_pp_probability, std::pair<bool, bool> convention,
                    const py::dict& word_classes) {
  const RowRequest request(asked, least_pp_probability);
  Indices starts{0};
  for (const py::handle sentence : sentences) {
    starts.push_back(starts.back() + static_cast<int32_t>(py::len(attribute<"words">(sentence))));
  }
  auto analyses = analyses_of(decisions, starts);
  TreeReader read_tree(word_classes);
  RowsBySentence rows(analyses.size());
  for (size_t s = 0; s < rows.size(); ++s) {
    if (analyses[s].pps.empty() && !request.options.predicates) continue;
    analyses[s].tree = read_tree(sentences[s]);
    const GivenColumns words(sentences[s], analyses[s].tree.size());
    rows[s] =
        build_rows(analyses[s], words, {convention.first, convention.second}, request.options);
  }
  return row_columns(rows, [&](size_t s) -> py::object { return sentences[s]; }, request.columns);
}

py::list best_roles(const Floats& supersenses) {
  const auto all = values(supersenses, "supersenses");
  const size_t width = runtime::all_supersenses().size();
  check(all.size() % width == 0, "each supersense needs a probability");
  py::list found;
  for (size_t first = 0; first < all.size(); first += width) {
    const auto [supersense, probability] = runtime::likeliest_meaning(all.subspan(first, width));
    found.append(py::make_tuple(supersense->role, probability, supersense->name));
  }
  return found;
}

}  // namespace

void bind_rows(py::module_& module) {
  py::dict roles;
  for (const auto [name, role] : runtime::all_supersenses()) roles[name] = role;
  module.attr("ROLE_OF") = roles;
  module.def("best_roles", &best_roles, "supersenses"_a);
  module.def("read_rows", &read_rows, "sentences"_a, "decisions"_a, "request"_a,
             "least_pp_probability"_a, "convention"_a, "word_classes"_a);
}

}  // namespace pparc
