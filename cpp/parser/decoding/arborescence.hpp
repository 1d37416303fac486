// The best tree by arc scores alone, projective or not: Chu, Liu and Edmonds.
#pragma once

#include "parser/decoding/graph.hpp"

namespace pparc::parser {

// False if the candidates hold no tree with a single root.
bool best_arborescence(const Graph& graph, Heads& heads);

}  // namespace pparc::parser
