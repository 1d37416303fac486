// From a model's probabilities to a parser's arc features.
#include "bindings/networks.hpp"
#include "runtime/arc_features.hpp"

namespace pparc {
namespace {

using namespace py::literals;

template <class Label>
std::span<const Label> labels_in(const Bytes& array, size_t count) {
  const auto numbers = values(array, "labels");
  check(std::ranges::all_of(numbers, [=](uint8_t number) { return number < count; }),
        "a label is not a universal one");
  return {reinterpret_cast<const Label*>(numbers.data()), numbers.size()};
}

py::list features_of_arcs(const Ints& starts, const Bytes& classes, const Ints& dependents,
                          const Ints& runs, const Ints& heads, const Array<double>& probabilities,
                          const Floats& weights, const Bytes& relations, const Bytes& tags,
                          int n_features) {
  const auto word_classes = values(classes, "classes");
  const auto edges = offsets(starts, "starts", classes.size());
  const auto words = indices(dependents, "dependents", runs.size() - 1, 0, classes.size());
  const auto firsts = offsets(runs, "offsets", heads.size());
  const auto candidates = values(heads, "heads");
  const auto chances = values(probabilities, "probabilities", heads.size());
  const auto factors = values(weights, "weights", dependents.size());
  const bool has_labels = n_features > runtime::kPPFeatures;
  const auto deprels = labels_in<runtime::Deprel>(relations, runtime::kDeprelCount);
  const auto own_tags = labels_in<runtime::Upos>(tags, runtime::kUposCount);
  check(!has_labels || (deprels.size() == candidates.size() && own_tags.size() == words.size()),
        "each arc needs a relation, and each dependent a tag");

  py::list result;
  std::vector<runtime::ArcFeature> rows;
  std::vector<runtime::Candidate> own;
  for (size_t s = 1, d = 0; s < edges.size(); ++s) {
    const int32_t before = edges[s - 1] - 1;
    runtime::Tree tree(d < words.size() && words[d] < edges[s] ? edges[s] - edges[s - 1] : 0);
    for (int word = 1; word <= tree.size(); ++word) {
      tree[word].word_class = runtime::WordClass{word_classes[before + word]};
    }
    rows.clear();
    for (; d < words.size() && words[d] < edges[s]; ++d) {
      own.clear();
      for (int32_t i = firsts[d]; i < firsts[d + 1]; ++i) {
        check(before < std::min(words[d], candidates[i]) && candidates[i] < edges[s],
              "an arc leaves its sentence");
        check(!std::isnan(chances[i]), "a probability is not a number");
        own.push_back({candidates[i] == words[d] ? 0 : candidates[i] - before, chances[i]});
      }
      runtime::add_arc_features(tree, words[d] - before, own, factors[d], rows);
      if (!has_labels) continue;
      runtime::add_label_features(words[d] - before, own, deprels.subspan(firsts[d]), own_tags[d],
                                  rows);
    }
    std::erase_if(rows, [=](const auto& row) { return row.feature >= n_features; });
    result.append(Ints({std::ssize(rows), Index{3}}, rows.empty() ? nullptr : &rows[0].dependent));
  }
  return result;
}

}  // namespace

void bind_arc_features(py::module_& module) {
  module.def("arc_features", &features_of_arcs, "starts"_a, "classes"_a, "dependents"_a,
             "offsets"_a, "heads"_a, "probabilities"_a, "weights"_a, "relations"_a, "tags"_a,
             "n_features"_a);
  module.attr("FEATURE_NAMES") = py::tuple(py::cast(runtime::feature_names()));
}

}  // namespace pparc
