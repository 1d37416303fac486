// The parser's decoders on their own, over tables of scores. test_decoder.py compiles this.
#include "parser/decoding/decoder.hpp"

using namespace pparc::parser;

namespace {

// Parts read from arrays whose axes are the arguments, each of length n + 2 but for `side`.
struct TableParts {
  size_t size;
  const float *siblings, *grandparents, *grand_siblings;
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

Graph graph_of(int words, const float* scores) {
  Graph graph;
  for (int dependent = 1; dependent <= words; ++dependent) {
    for (int head = 0; head <= words; ++head) {
      const float score = scores[dependent * (words + 1) + head];
      if (head != dependent && score != kImpossible) graph.arcs.push_back({head, dependent, score});
    }
    graph.end_word();
  }
  return graph;
}

}  // namespace

// `arcs` is indexed [dependent, head], with -inf for an arc that is not allowed. Without
// `siblings`, only arcs are scored. Says whether there is a tree.
extern "C" bool decode(int words, const float* arcs, bool projective, int* found,
                       const float* siblings, const float* grandparents,
                       const float* grand_siblings, float crossing) {
  const Graph graph = graph_of(words, arcs);
  TableParts parts{static_cast<size_t>(words + 2), siblings, grandparents, grand_siblings,
                   crossing};
  Decoder<TableParts> decoder;
  Heads heads;
  const bool is_found = siblings ? decoder.decode(graph, parts, projective, heads)
                                 : decoder.decode(graph, projective, heads);
  if (is_found) std::copy(heads.begin() + 1, heads.end(), found);
  return is_found;
}
