#include "runtime/decoder/arborescence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pparc::runtime {
namespace {

// An arc of the graph, between nodes that may be contracted cycles.
struct Edge {
  int from, to, arc;
  double score;
};

// One round of contraction: each node's best incoming arc, and the node that holds each word.
struct Round {
  std::vector<int> best_arc;
  std::vector<int> node_of_word;
};

// Numbers the nodes anew, with one number for all of a cycle. Returns how many numbers it used.
int merge_cycles(const std::vector<Edge>& best, std::vector<int>& merged) {
  const auto nodes = static_cast<int>(best.size());
  merged.assign(nodes, -1);
  merged[0] = 0;
  std::vector<int> visitor(nodes, 0);
  int count = 1;
  for (int start = 1; start < nodes; ++start) {
    int node = start;
    for (; node != 0 && visitor[node] == 0; node = best[node].from) visitor[node] = start;
    if (visitor[node] != start) continue;
    for (; merged[node] < 0; node = best[node].from) merged[node] = count;
    ++count;
  }
  for (int& number : merged) {
    if (number < 0) number = count++;
  }
  return count;
}

// Root arcs cost more than all others can gain, so the best tree has as few as possible.
std::vector<Edge> edges_of(std::span<const ScoredArc> arcs) {
  double root_cost = 1;
  for (const ScoredArc& arc : arcs) root_cost += 2 * std::abs(arc.score);
  std::vector<Edge> edges;
  edges.reserve(arcs.size());
  for (const auto& [head, dependent, score] : arcs) {
    const auto arc = static_cast<int>(edges.size());
    edges.push_back({head, dependent, arc, score - (head == 0 ? root_cost : 0)});
  }
  return edges;
}

}  // namespace

bool best_arborescence(std::span<const ScoredArc> arcs, int words, std::vector<int>& heads) {
  std::vector<Edge> edges = edges_of(arcs), best;
  std::vector<int> node_of_word(words + 1), merged;
  std::iota(node_of_word.begin(), node_of_word.end(), 0);

  std::vector<Round> rounds;
  for (int nodes = words + 1, before = 0; nodes != before;) {
    best.assign(nodes, {0, 0, -1, -HUGE_VAL});
    for (const Edge& edge : edges) {
      if (edge.score > best[edge.to].score) best[edge.to] = edge;
    }
    Round& round = rounds.emplace_back(Round{std::vector<int>(nodes, -1), node_of_word});
    for (int node = 1; node < nodes; ++node) {
      if ((round.best_arc[node] = best[node].arc) < 0) return false;
    }
    before = nodes;
    nodes = merge_cycles(best, merged);
    for (Edge& edge : edges) {
      edge = {merged[edge.from], merged[edge.to], edge.arc, edge.score - best[edge.to].score};
    }
    std::erase_if(edges, [](const Edge& edge) { return edge.from == edge.to; });
    for (int& node : node_of_word) node = merged[node];
  }

  // The arc that enters a cycle from outside replaces the one that closed it there.
  std::vector<int> chosen;
  for (auto round = rounds.rbegin(); round != rounds.rend(); ++round) {
    for (const int arc : chosen) {
      round->best_arc[round->node_of_word[arcs[arc].dependent]] = arc;
    }
    chosen.assign(round->best_arc.begin() + 1, round->best_arc.end());
  }
  heads.assign(words + 1, 0);
  for (const int arc : chosen) heads[arcs[arc].dependent] = arcs[arc].head;
  return std::count(heads.begin() + 1, heads.end(), 0) == 1;
}

}  // namespace pparc::runtime
