// Improves a tree by giving one word at a time a new head, crossing or not (McDonald and Pereira,
// 2006). With parts larger than an arc, the exact search among all trees is NP-hard.
#pragma once

#include "parser/decoding/graph.hpp"

namespace pparc::parser {

template <class Parts>
class HillClimber {
 public:
  // `best_projective` says that no projective tree beats this one, which rules out most moves.
  void improve(const Graph& graph, Parts& parts, bool best_projective, Heads& heads) {
    graph_ = &graph, parts_ = &parts, heads_ = &heads;
    best_projective_ = best_projective;
    forget();
    bool moved = true;
    for (int pass = 0; moved && pass < kMostPasses; ++pass) {
      moved = false;
      for (int word = 1; word <= graph.words(); ++word) moved |= move(word);
    }
  }

 private:
  static constexpr int kMostPasses = 20;  // rounding could otherwise make moves go round forever

  void forget() {
    dependents_.assign(*heads_);
    families_.assign(heads_->size(), kImpossible);
  }

  float family(int grandparent, int head, std::span<const int> dependents) {
    return score_family(*parts_, graph_->words(), grandparent, head, dependents);
  }

  float present_family(int head) {
    if (families_[head] == kImpossible) {
      families_[head] = family((*heads_)[head], head, dependents_[head]);
    }
    return families_[head];
  }

  // The family of `head` if `word` joined it or, being in it, left.
  float changed_family(int head, int word) {
    changed_ = dependents_[head];
    const auto place = std::ranges::lower_bound(changed_, word);
    (*heads_)[word] == head ? changed_.erase(place) : changed_.insert(place, word);
    return family((*heads_)[head], head, changed_);
  }

  float with_crossings(const ScoredArc& arc, bool& crosses) {
    float score = arc.score;
    for_each_crossing(*heads_, arc, [&](const ScoredArc& first, const ScoredArc& second) {
      score += parts_->crossing(first, second);
      crosses = true;
    });
    return score;
  }

  bool move(int word) {
    Heads& heads = *heads_;
    const int old_head = heads[word];
    if (old_head == 0) return false;
    int best_head = old_head;
    float best_gain = 0, leaving = kImpossible;
    for (const ScoredArc& arc : graph_->into(word)) {
      if (arc.head == 0 || arc.head == old_head || descends(heads, arc.head, word)) continue;
      bool crosses = false;
      float gain = with_crossings(arc, crosses);
      if (best_projective_ && !crosses) continue;
      if (leaving == kImpossible) {
        leaving = changed_family(old_head, word) - present_family(old_head) - present_family(word) -
                  with_crossings(graph_->arcs[graph_->find(old_head, word)], crosses);
      }
      gain += leaving + changed_family(arc.head, word) - present_family(arc.head) +
              family(arc.head, word, dependents_[word]);
      if (gain > best_gain) best_gain = gain, best_head = arc.head;
    }
    if (best_head == old_head) return false;
    heads[word] = best_head;
    best_projective_ = false;
    forget();
    return true;
  }

  const Graph* graph_ = nullptr;
  Parts* parts_ = nullptr;
  Heads* heads_ = nullptr;
  bool best_projective_ = false;
  Dependents dependents_;
  std::vector<float> families_;  // scores in the present tree, once asked for
  std::vector<int> changed_;
};

}  // namespace pparc::parser
