#include "parser/decoding/dense_decoder.hpp"

#include "parser/decoding/arborescence.hpp"

namespace pparc::parser {
namespace {

struct ArcScores {
  float operator()(int head, int dependent) const {
    return values[static_cast<size_t>(dependent - 1) * words + (head == 0 ? dependent : head) - 1];
  }

  std::span<const float> values;
  int words;
};

// Gives each word its best head, and says whether they make a tree of the kind wanted.
bool decode_greedily(ArcScores scores, bool projective, Heads& heads) {
  const int n = scores.words;
  heads.assign(n + 1, 0);
  for (int word = 1; word <= n; ++word) {
    const auto row = scores.values.subspan(static_cast<size_t>(word - 1) * n, n);
    const auto best = std::ranges::max_element(row);
    const int head = static_cast<int>(best - row.begin()) + 1;
    if (*best == kImpossible || (head != word && descends(heads, head, word))) return false;
    heads[word] = head == word ? 0 : head;
  }
  bool crosses = false;
  for (int word = 1; projective && word <= n; ++word) {
    for_each_crossing(heads, {heads[word], word, 0}, [&](auto&&...) { crosses = true; });
  }
  return !crosses && std::count(heads.begin() + 1, heads.end(), 0) == 1;
}

Graph graph_of(ArcScores scores) {
  Graph graph;
  for (int dependent = 1; dependent <= scores.words; ++dependent) {
    for (int head = 0; head <= scores.words; ++head) {
      if (head == dependent || scores(head, dependent) == kImpossible) continue;
      graph.arcs.push_back({head, dependent, scores(head, dependent)});
    }
    graph.end_word();
  }
  return graph;
}

// Eisner's (1996) chart, indexed [head, far end]. The chart of eisner.hpp tracks siblings, which on
// a complete graph would cost a further factor of n.
class Chart {
 public:
  Chart(ArcScores scores, const InterruptCheck& check_interrupt)
      : size_(scores.words + 1), complete_(size_ * size_), incomplete_(size_ * size_) {
    for (int left = scores.words; left >= 1; --left) {
      if (left % 16 == 0 && check_interrupt) check_interrupt();
      for (int right = left + 1; right <= scores.words; ++right) {
        Item facing{kImpossible, left};
        for (int split = left; split < right; ++split) {
          facing.offer(complete(left, split).score + complete(right, split + 1).score, split);
        }
        incomplete(left, right) = {facing.score + scores(left, right), facing.split};
        incomplete(right, left) = {facing.score + scores(right, left), facing.split};
        close(left, right, left + 1, right);
        close(right, left, left, right - 1);
      }
    }
    for (int top = 1; top <= scores.words; ++top) {
      root_.offer(scores(0, top) + complete(top, 1).score + complete(top, scores.words).score, top);
    }
  }

  bool trace(Heads& heads) {
    if (root_.score == kImpossible) return false;
    heads.assign(size_, 0);
    std::vector<std::pair<int, int>> spans{{root_.split, 1}, {root_.split, size_ - 1}};
    while (!spans.empty()) {
      const auto [head, end] = spans.back();
      spans.pop_back();
      if (head == end) continue;
      const int dependent = complete(head, end).split, split = incomplete(head, dependent).split;
      const auto [left, right] = std::minmax(head, dependent);
      heads[dependent] = head;
      spans.insert(spans.end(), {{dependent, end}, {left, split}, {right, split + 1}});
    }
    return true;
  }

 private:
  struct Item {
    void offer(float other, int at) {
      if (other > score) score = other, split = at;
    }

    float score = 0;
    int split = 0;
  };

  Item& complete(int head, int end) { return complete_[head * size_ + end]; }
  Item& incomplete(int head, int dependent) { return incomplete_[head * size_ + dependent]; }

  // Chooses the head's outermost dependent, from `first` to `last`.
  void close(int head, int end, int first, int last) {
    Item best{kImpossible, first};
    for (int word = first; word <= last; ++word) {
      best.offer(incomplete(head, word).score + complete(word, end).score, word);
    }
    complete(head, end) = best;
  }

  size_t size_;
  std::vector<Item> complete_, incomplete_;
  Item root_{kImpossible, 0};
};

}  // namespace

bool decode_dense(std::span<const float> values, int words, bool projective,
                  const InterruptCheck& check_interrupt, Heads& heads) {
  const ArcScores scores{values, words};
  if (decode_greedily(scores, projective, heads)) return true;
  return projective ? Chart(scores, check_interrupt).trace(heads)
                    : best_arborescence(graph_of(scores), heads);
}

}  // namespace pparc::parser
