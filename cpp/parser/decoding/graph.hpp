// The arcs that a decoder chooses among, and the larger parts of a tree that it may score.
//
// Words are numbered from 1. Position 0 is the root, which takes exactly one dependent.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "runtime/decoder/arborescence.hpp"

namespace pparc::parser {

constexpr float kImpossible = -std::numeric_limits<float>::infinity();

// The head of each word; entry 0 is unused.
using Heads = std::vector<int>;

inline void assign_heads(std::span<const int32_t> column, Heads& heads) {
  heads.assign(1, 0);
  heads.insert(heads.end(), column.begin(), column.end());
}

using runtime::ScoredArc;

// Candidate arcs, listed by dependent.
class Graph {
 public:
  void clear() {
    arcs.clear();
    first_.assign(2, 0);
  }

  // Call after adding the arcs of each word in turn.
  void end_word() { first_.push_back(static_cast<int>(arcs.size())); }

  int words() const { return static_cast<int>(first_.size()) - 2; }
  int first_into(int word) const { return first_[word]; }
  int count_into(int word) const { return first_[word + 1] - first_[word]; }
  std::span<const ScoredArc> into(int word) const {
    return std::span(arcs).subspan(first_into(word), count_into(word));
  }

  // The arc must be a candidate.
  int find(int head, int dependent) const {
    int arc = first_into(dependent);
    while (arcs[arc].head != head) ++arc;
    return arc;
  }

  std::vector<ScoredArc> arcs;

 private:
  std::vector<int> first_{0, 0};
};

enum Side { kLeft, kRight };

// Decoders score parts larger than an arc through a `Parts` object, which has
//
//   sibling(head, inner, outer, side)                     neighbours among a head's dependents
//   grand_sibling(grandparent, head, inner, outer, side)  the same, under the head's own head
//   grandparent(grandparent, head, dependent)
//   crossing(arc, other)                                  a pair of arcs, in order of dependent
//
// Each side's dependents run outwards, with position n + 1 for "none" before the first and after
// the last. The root's dependent is part of no sibling pair.
struct NoParts {};

// The score of all parts in which `head` is the parent. `dependents` ascend.
template <class Parts>
float score_family(Parts& parts, int words, int grandparent, int head,
                   std::span<const int> dependents) {
  const int none = words + 1;
  float score = 0;
  const auto score_side = [&](auto next, auto end, Side side) {
    for (int inner = none;; inner = *next++) {
      const int outer = next == end ? none : *next;
      score += parts.sibling(head, inner, outer, side);
      score += parts.grand_sibling(grandparent, head, inner, outer, side);
      if (outer == none) break;
      score += parts.grandparent(grandparent, head, outer);
    }
  };
  const auto middle = std::ranges::lower_bound(dependents, head);
  score_side(std::reverse_iterator(middle), dependents.rend(), kLeft);
  score_side(middle, dependents.end(), kRight);
  return score;
}

inline bool cross(const ScoredArc& a, const ScoredArc& b) {
  const auto [a_left, a_right] = std::minmax(a.head, a.dependent);
  const auto [b_left, b_right] = std::minmax(b.head, b.dependent);
  return (a_left < b_left && b_left < a_right && a_right < b_right) ||
         (b_left < a_left && a_left < b_right && b_right < a_right);
}

// Calls visit(first, second) for each pair that `arc` makes with an arc of the tree that crosses
// it.
template <class Visit>
void for_each_crossing(const Heads& heads, const ScoredArc& arc, Visit&& visit) {
  for (int word = 1; word < std::ssize(heads); ++word) {
    const ScoredArc other{heads[word], word, 0};
    if (word == arc.dependent || !cross(arc, other)) continue;
    word < arc.dependent ? visit(other, arc) : visit(arc, other);
  }
}

// Each word's dependents, ascending.
class Dependents {
 public:
  void assign(const Heads& heads) {
    if (lists_.size() < heads.size()) lists_.resize(heads.size());
    for (size_t word = 0; word < heads.size(); ++word) lists_[word].clear();
    for (int word = 1; word < std::ssize(heads); ++word) lists_[heads[word]].push_back(word);
  }

  const std::vector<int>& operator[](int head) const { return lists_[head]; }

 private:
  std::vector<std::vector<int>> lists_;
};

// Whether `word` is `ancestor` or below it.
inline bool descends(const Heads& heads, int word, int ancestor) {
  while (word != ancestor && word != 0) word = heads[word];
  return word == ancestor;
}

}  // namespace pparc::parser
