// The decoders on their own, over tables of scores.
#include <pybind11/stl.h>

#include <cmath>
#include <optional>

#include "bindings/interrupt.hpp"
#include "bindings/sentence_arrays.hpp"
#include "parser/decoding/decoder.hpp"

namespace py = pybind11;

namespace pparc::parser {
namespace {

// Parts read from arrays whose axes are the arguments, each of length n + 2 but for `side`.
struct TableParts {
  size_t size;
  std::span<const float> siblings, grandparents, grand_siblings;
  float crossings;

  size_t at(int a, int b, int c) const { return (a * size + b) * size + c; }

  float sibling(int head, int inner, int outer, Side side) const {
    return siblings[at(head, inner, outer) * 2 + side];
  }
  float grandparent(int above, int head, int dependent) const {
    return grandparents[at(above, head, dependent)];
  }
  float grand_sibling(int above, int head, int inner, int outer, Side side) const {
    return grand_siblings[(at(above, head, inner) * size + outer) * 2 + side];
  }
  float crossing(const ScoredArc&, const ScoredArc&) const { return crossings; }
};

// Sums of scores must not overflow.
bool moderate(float score) { return std::abs(score) < 1e30f; }

Graph graph_of(const Array<float>& arcs) {
  check(arcs.ndim() == 2 && arcs.shape(0) == arcs.shape(1) && arcs.shape(0) > 1 &&
            arcs.shape(0) <= kMostWords + 1,
        "arcs must be square, with a row for the root and for each word");
  const auto scores = values(arcs, "arcs");
  const auto size = static_cast<int>(arcs.shape(0));
  Graph graph;
  for (int dependent = 1; dependent < size; ++dependent) {
    for (int head = 0; head < size; ++head) {
      const float score = scores[dependent * size + head];
      if (head == dependent || score == kImpossible) continue;
      check(moderate(score), "arcs has a score that is too large or not a number");
      graph.arcs.push_back({head, dependent, score});
    }
    graph.end_word();
  }
  return graph;
}

using Tables = std::tuple<Array<float>, Array<float>, Array<float>, float>;

std::optional<Heads> decode(const Array<float>& arcs, bool projective,
                            const std::optional<Tables>& tables) {
  const Graph graph = graph_of(arcs);
  Decoder<TableParts> decoder;
  Heads heads;
  bool found;
  if (tables) {
    const int64_t size = graph.words() + 2, cube = size * size * size;
    const auto table = [](const Array<float>& array, const char* name, int64_t count) {
      const auto all = values(array, name, count);
      check(std::ranges::all_of(all, moderate), "a part's score is too large or not a number");
      return all;
    };
    const auto& [siblings, grandparents, grand_siblings, crossing] = *tables;
    TableParts parts{static_cast<size_t>(size), table(siblings, "siblings", cube * 2),
                     table(grandparents, "grandparents", cube),
                     table(grand_siblings, "grand_siblings", cube * size * 2), crossing};
    found = decoder.decode(graph, parts, projective, heads);
  } else {
    found = decoder.decode(graph, projective, heads);
  }
  return found ? std::optional(Heads(heads.begin() + 1, heads.end())) : std::nullopt;
}

}  // namespace

void bind_decoders(py::module_& module) {
  module.def("decode", &decode, py::arg("arcs"), py::arg("projective"),
             py::arg("parts") = py::none());
}

}  // namespace pparc::parser
