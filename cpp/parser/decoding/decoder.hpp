// Chooses the search that suits the model.
#pragma once

#include "parser/decoding/eisner.hpp"
#include "parser/decoding/hill_climber.hpp"

namespace pparc::parser {

// Exact, except for non-projective trees with parts: those are at least as good as any projective
// tree, and no change of a single head improves them.
template <class Parts>
class Decoder {
 public:
  explicit Decoder(const InterruptCheck& check_interrupt = {})
      : by_arcs_(check_interrupt), by_parts_(check_interrupt) {}

  // Both are false if the candidates hold no such tree.
  bool decode(const Graph& graph, bool projective, Heads& heads) {
    NoParts none;
    return projective ? by_arcs_.decode(graph, none, heads)
                      : best_arborescence(graph.arcs, graph.words(), heads);
  }

  bool decode(const Graph& graph, Parts& parts, bool projective, Heads& heads) {
    const bool found = by_parts_.decode(graph, parts, heads);
    if (projective) return found;
    if (!found && !best_arborescence(graph.arcs, graph.words(), heads)) return false;
    climber_.improve(graph, parts, found, heads);
    return true;
  }

 private:
  Eisner<NoParts> by_arcs_;
  Eisner<Parts> by_parts_;
  HillClimber<Parts> climber_;
};

}  // namespace pparc::parser
