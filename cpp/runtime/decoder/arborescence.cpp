// Tarjan's (1977) form of the algorithm, which takes quadratic time at most. From each word it
// follows the best incoming arcs, and contracts a cycle into one node as soon as it meets one.
#include "runtime/decoder/arborescence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace pparc::runtime {
namespace {

// An arc into a node. Its score is what it would gain over the arc that it replaces in a cycle.
struct Edge {
  int arc;
  double score;
};

// The root and the words are the first nodes, and each contracted cycle adds another.
struct Node {
  std::vector<Edge> incoming;
  Edge best{-1, 0};
  int cycle = -1;  // the node that it was contracted into
  int walk = -1;   // the word from which it was first reached
};

class Contraction {
 public:
  // An arc from the root costs more than all other arcs can gain, so the best tree has few of them.
  Contraction(std::span<const ScoredArc> arcs, int words)
      : arcs_(arcs), nodes_(words + 1), node_of_word_(words + 1) {
    nodes_.reserve(2 * words);
    std::iota(node_of_word_.begin(), node_of_word_.end(), 0);
    double root_cost = 1;
    std::vector<int> counts(words + 1);
    for (const ScoredArc& arc : arcs) root_cost += 2 * std::abs(arc.score), ++counts[arc.dependent];
    for (int word = 1; word <= words; ++word) nodes_[word].incoming.reserve(counts[word]);
    for (int arc = 0; const auto& [head, dependent, score] : arcs) {
      if (head != dependent) {
        nodes_[dependent].incoming.push_back({arc, score - (head == 0 ? root_cost : 0)});
      }
      ++arc;
    }
    nodes_[0].walk = 0;
  }

  // Follows best arcs until it meets the root or an earlier walk.
  // Returns false if a node has no incoming arc.
  bool walk_from(int word) {
    for (int node = node_of_word_[word]; nodes_[node].walk < 0;) {
      Node& own = nodes_[node];
      if (own.incoming.empty()) return false;
      own.walk = word;
      own.best = *std::ranges::max_element(own.incoming, {}, &Edge::score);
      node = source(own.best);
      if (nodes_[node].walk == word) node = contract(node);
    }
    return true;
  }

  // The arc that enters a cycle from outside replaces the one that closed it there.
  void write_heads(std::vector<int>& heads) const {
    heads.assign(node_of_word_.size(), 0);
    std::vector<bool> is_entered(nodes_.size());
    for (auto node = static_cast<int>(nodes_.size()) - 1; node > 0; --node) {
      if (is_entered[node]) continue;
      const ScoredArc& arc = arcs_[nodes_[node].best.arc];
      heads[arc.dependent] = arc.head;
      for (int inner = arc.dependent; inner != node; inner = nodes_[inner].cycle) {
        is_entered[inner] = true;
      }
    }
  }

 private:
  int source(const Edge& edge) const { return node_of_word_[arcs_[edge.arc].head]; }

  // Replaces the cycle through this node with a new node. Of the arcs that enter the cycle from one
  // node, only the best is kept.
  int contract(int start) {
    const auto cycle = static_cast<int>(nodes_.size());
    std::vector<int> members;
    for (int node = start; nodes_[node].cycle < 0; node = source(nodes_[node].best)) {
      nodes_[node].cycle = cycle;
      members.push_back(node);
    }
    for (int& node : node_of_word_) node = nodes_[node].cycle == cycle ? cycle : node;

    std::vector<Edge> best_from(cycle + 1, {-1, -HUGE_VAL});
    for (const int member : members) {
      for (Edge edge : std::exchange(nodes_[member].incoming, {})) {
        edge.score -= nodes_[member].best.score;
        if (edge.score > best_from[source(edge)].score) best_from[source(edge)] = edge;
      }
    }
    best_from.pop_back();  // Drops the arc from the new node to itself.
    std::erase_if(best_from, [](const Edge& edge) { return edge.arc < 0; });
    nodes_.push_back({.incoming = std::move(best_from)});
    return cycle;
  }

  std::span<const ScoredArc> arcs_;
  std::vector<Node> nodes_;
  std::vector<int> node_of_word_;  // the outermost node that holds each word
};

}  // namespace

bool best_arborescence(std::span<const ScoredArc> arcs, int words, std::vector<int>& heads) {
  Contraction contraction(arcs, words);
  for (int word = 1; word <= words; ++word) {
    if (!contraction.walk_from(word)) return false;
  }
  contraction.write_heads(heads);
  return std::count(heads.begin() + 1, heads.end(), 0) == 1;
}

}  // namespace pparc::runtime
