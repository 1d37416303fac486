// The best projective tree, exactly: Eisner's dynamic program over candidate arcs only, with the
// grandparent index of Koo and Collins (2010, model 1). With k heads a word it takes O(k²n²) steps
// and scores O(k³n) parts.
#pragma once

#include <array>
#include <type_traits>

#include "math/threads.hpp"
#include "parser/decoding/graph.hpp"

namespace pparc::parser {

// A word's *context* is the candidate arc into it, which says who its dependents' grandparent is.
// Without parts that is of no interest, and each word has a single context.
// *Boundary* b lies between words b − 1 and b.
template <class Parts>
class Eisner {
 public:
  explicit Eisner(InterruptCheck check_interrupt) : check_interrupt_(std::move(check_interrupt)) {}

  // False if the candidates hold no projective tree.
  bool decode(const Graph& graph, Parts& parts, Heads& heads) {
    graph_ = &graph, parts_ = &parts, words_ = graph.words();
    reset();
    for (int left = words_; left >= 1; --left) {
      if (left % 64 == 0 && check_interrupt_) check_interrupt_();
      for (int right = left + 1; right <= words_; ++right) {
        attach_if_next(left, right, kRight);
        attach_if_next(right, left, kLeft);
        complete(left, right + 1, kRight);
        complete(right, left, kLeft);
      }
    }

    int top = -1;
    float best = kImpossible;
    for (int arc = 0; arc < std::ssize(graph.arcs); ++arc) {
      if (graph.arcs[arc].head != 0) continue;
      const float score = graph.arcs[arc].score + halves(arc)[1] + halves(arc)[words_ + 1];
      if (score > best) best = score, top = arc;
    }
    if (top < 0) return false;
    trace(top, heads);
    return true;
  }

 private:
  static constexpr bool kHasParts = !std::is_same_v<Parts, NoParts>;

  // An arc with all that lies under it, in one context of its head.
  struct IncompleteSpan {
    float open = kImpossible;
    float closed = kImpossible;  // if no dependent follows on this side
    int inner = -1;              // the arc to the previous sibling
  };

  // A head's candidate arcs on one side, nearest first, and how many are attached so far.
  struct OutgoingArcs {
    std::vector<int> arcs;
    size_t attached = 0;
  };

  struct Best {
    float score = kImpossible;
    int index = -1;
  };

  const ScoredArc& arc_at(int arc) const { return graph_->arcs[arc]; }
  int contexts(int word) const { return kHasParts ? graph_->count_into(word) : 1; }
  int first_context(int word) const { return kHasParts ? graph_->first_into(word) : word - 1; }
  int context_of(int arc) const { return kHasParts ? arc : arc_at(arc).dependent - 1; }
  int grandparent(int head, int k) const { return graph_->into(head)[k].head; }

  // For each boundary, the score of a word's finished half that reaches exactly so far.
  float* row(int context) { return &halves_[static_cast<size_t>(context) * (words_ + 2)]; }
  float* halves(int arc) { return row(context_of(arc)); }
  IncompleteSpan* spans(int arc) { return spans_.data() + first_span_[arc]; }

  void reset() {
    const int arcs = static_cast<int>(graph_->arcs.size());
    halves_.assign(static_cast<size_t>(kHasParts ? arcs : words_) * (words_ + 2), kImpossible);
    if (std::ssize(outgoing_) <= words_) outgoing_.resize(words_ + 1);
    for (int word = 1; word <= words_; ++word) {
      for (OutgoingArcs& outgoing : outgoing_[word]) outgoing.arcs.clear(), outgoing.attached = 0;
    }
    first_span_.resize(arcs);
    size_t total = 0;
    for (int arc = 0; arc < arcs; ++arc) {
      const auto [head, dependent, score] = arc_at(arc);
      if (head == 0) continue;
      outgoing_[head][dependent > head].arcs.push_back(arc);
      first_span_[arc] = total;
      total += contexts(head);
    }
    spans_.assign(total, {});

    const int none = words_ + 1;
    for (int word = 1; word <= words_; ++word) {
      std::ranges::reverse(outgoing_[word][kLeft].arcs);
      for (const Side side : {kLeft, kRight}) {
        const float childless = sibling(word, none, none, side);
        for (int k = 0; k < contexts(word); ++k) {
          row(first_context(word) + k)[word + side] =
              childless + grand_sibling(k, word, none, none, side);
        }
      }
    }
  }

  float sibling(int head, int inner, int outer, Side side) {
    if constexpr (kHasParts) return parts_->sibling(head, inner, outer, side);
    return 0;
  }

  float grand_sibling(int k, int head, int inner, int outer, Side side) {
    if constexpr (kHasParts) {
      return parts_->grand_sibling(grandparent(head, k), head, inner, outer, side);
    }
    return 0;
  }

  // Whether the head's own head lies outside the arc, as projectivity demands.
  bool fits(int k, int head, int dependent) const {
    if constexpr (!kHasParts) return true;
    const int above = grandparent(head, k);
    return above < std::min(head, dependent) || above > std::max(head, dependent);
  }

  // The best boundary at which the facing halves of two siblings meet.
  Best best_split(int arc, int other) {
    const auto [left, right] = std::minmax(arc_at(arc).dependent, arc_at(other).dependent);
    const float *first = halves(arc), *second = halves(other);
    Best best;
    for (int boundary = left + 1; boundary <= right; ++boundary) {
      const float score = first[boundary] + second[boundary];
      if (score > best.score) best = {score, boundary};
    }
    return best;
  }

  // Parts are scored only where they extend something possible, which spares most of them.
  void attach_if_next(int head, int dependent, Side side) {
    OutgoingArcs& outgoing = outgoing_[head][side];
    if (outgoing.attached == outgoing.arcs.size()) return;
    const int arc = outgoing.arcs[outgoing.attached], none = words_ + 1;
    if (arc_at(arc).dependent != dependent) return;
    IncompleteSpan* results = spans(arc);

    const auto follow = [&](int inner_arc, float between) {
      if (between == kImpossible) return;
      const int inner = inner_arc < 0 ? none : arc_at(inner_arc).dependent;
      bool scored = false;
      for (int k = 0; k < contexts(head); ++k) {
        const float before = inner_arc < 0 ? 0 : spans(inner_arc)[k].open;
        if (before == kImpossible || !fits(k, head, dependent)) continue;
        if (!scored) between += sibling(head, inner, dependent, side), scored = true;
        const float score = before + between + grand_sibling(k, head, inner, dependent, side);
        if (score > results[k].open) results[k].open = score, results[k].inner = inner_arc;
      }
    };
    follow(-1, halves(arc)[head + side]);
    for (const int inner_arc : std::span(outgoing.arcs).first(outgoing.attached)) {
      follow(inner_arc, best_split(inner_arc, arc).score);
    }
    ++outgoing.attached;

    float last = kImpossible;
    for (int k = 0; k < contexts(head); ++k) {
      IncompleteSpan& result = results[k];
      if (result.open == kImpossible) continue;
      if (last == kImpossible) last = sibling(head, dependent, none, side);
      result.open += arc_at(arc).score;
      if constexpr (kHasParts) {
        result.open += parts_->grandparent(grandparent(head, k), head, dependent);
      }
      result.closed = result.open + last + grand_sibling(k, head, dependent, none, side);
    }
  }

  void complete(int head, int boundary, Side side) {
    const OutgoingArcs& outgoing = outgoing_[head][side];
    for (const int arc : std::span(outgoing.arcs).first(outgoing.attached)) {
      const float beyond = halves(arc)[boundary];
      if (beyond == kImpossible) continue;
      const IncompleteSpan* attached = spans(arc);
      for (int k = 0; k < contexts(head); ++k) {
        float& best = row(first_context(head) + k)[boundary];
        best = std::max(best, attached[k].closed + beyond);
      }
    }
  }

  // The arc to the last dependent in the best half that reaches the boundary; -1 if it is empty.
  int outermost(int head, int k, int boundary) {
    const Side side = boundary > head ? kRight : kLeft;
    Best best;
    for (const int arc : outgoing_[head][side].arcs) {
      if ((arc_at(arc).dependent < boundary) != (side == kRight)) break;
      const float score = spans(arc)[k].closed + halves(arc)[boundary];
      if (score > best.score) best = {score, arc};
    }
    return best.index;
  }

  void trace(int top, Heads& heads) {
    heads.assign(words_ + 1, 0);
    untraced_ = {{top, 1}, {top, words_ + 1}};
    while (!untraced_.empty()) {
      auto [into, boundary] = untraced_.back();
      untraced_.pop_back();
      const int head = arc_at(into).dependent, k = context_of(into) - first_context(head);
      for (int arc = outermost(head, k, boundary), inner; arc >= 0; arc = inner) {
        const int dependent = arc_at(arc).dependent;
        heads[dependent] = head;
        untraced_.push_back({arc, boundary});
        inner = spans(arc)[k].inner;
        boundary = inner < 0 ? head + (dependent > head) : best_split(inner, arc).index;
        untraced_.push_back({arc, boundary});
      }
    }
  }

  InterruptCheck check_interrupt_;
  const Graph* graph_ = nullptr;
  Parts* parts_ = nullptr;
  int words_ = 0;
  std::vector<float> halves_;
  std::vector<IncompleteSpan> spans_;
  std::vector<size_t> first_span_;
  std::vector<std::array<OutgoingArcs, 2>> outgoing_;
  std::vector<std::pair<int, int>> untraced_;  // halves: the arc into the word, and the boundary
};

}  // namespace pparc::parser
