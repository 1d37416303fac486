// Finds the best tree of one sentence after another, reusing its memory.
#pragma once

#include <stdexcept>

#include "parser/decoding/decoder.hpp"
#include "parser/features/tree_features.hpp"
#include "parser/graph_parser.hpp"

namespace pparc::parser {

template <class Weight>
class TreeSearch {
 public:
  TreeSearch(const HashedCorpus& corpus, const SearchConfig& search, WeightTable<Weight> weights,
             InterruptCheck check_interrupt)
      : corpus_(corpus),
        search_(search),
        weights_(weights),
        features_(search.order),
        decoder_(std::move(check_interrupt)) {}

  Tokens& tokens() { return tokens_; }

  void load(int64_t sentence, FeatureDropout& dropout) {
    const SentenceOffsets& sentences = corpus_.sentences;
    tokens_.assign(corpus_, sentence);
    pruner_.score(tokens_, search_.pruners[sentences.fold(sentence, std::ssize(search_.pruners))]);
    tokens_.describe(pruner_.guesses());
    features_.prepare(tokens_, dropout);

    const auto rows = corpus_.hook_offsets.of(corpus_.hook_rows, sentence);
    hook_rows_.assign(rows.begin(), rows.end());
    std::ranges::sort(hook_rows_);
    hook_rows_.erase(std::unique(hook_rows_.begin(), hook_rows_.end()), hook_rows_.end());
  }

  // The best tree that has the pinned arcs.
  const Heads& find(std::span<const int32_t> pins) {
    // Rebuilds the graph with more heads, more(word), for each word that is not pinned.
    const auto offer = [&](auto more) {
      build_graph([&](int word) {
        if (pins[word - 1] >= 0) return candidates_.assign(1, pins[word - 1]);
        add_likely(word);
        for (const int head : more(word)) {
          if (head <= tokens_.words() && head != word) candidates_.push_back(head);
        }
      });
    };
    offer([](int) { return std::array<int, 0>{}; });
    if (decode(search_.projective)) return heads_;

    // Without pins, a chain of neighbours is always a tree.
    offer([](int word) { return std::array{0, word - 1, word + 1}; });
    if (decode(search_.projective)) return heads_;

    // With them, the pinned root or any free word can head all that are free.
    auto top = std::ranges::find(pins, 0);
    if (top == pins.end()) top = std::ranges::find(pins, -1);
    const int anchor = static_cast<int>(top - pins.begin()) + 1;
    offer([&](int word) { return std::array{0, word - 1, word + 1, anchor}; });
    if (decode(search_.projective) || decode(false)) return heads_;
    throw std::invalid_argument("the pinned arcs fit no tree");
  }

  // Finds the tree that most violates the margin, and asks for a step from it towards `gold`.
  void learn(const Heads& gold, SparseGradient& gradient) {
    build_graph([&](int word) {
      add_likely(word);
      candidates_.push_back(gold[word]);
    });
    for (ScoredArc& arc : graph_.arcs) arc.score += arc.head != gold[arc.dependent];
    if (!decode(search_.projective) || heads_ == gold) return;
    gold_dependents_.assign(gold);
    found_dependents_.assign(heads_);
    record(gold, gold_dependents_, heads_, found_dependents_, {gradient, 1});
    record(heads_, found_dependents_, gold, gold_dependents_, {gradient, -1});
  }

 private:
  // Search time grows with the cube of a word's heads, so a hook that fires everywhere is cut
  // short.
  static constexpr size_t kMostHookHeads = 16;

  // Clang 14 cannot compile libstdc++'s `ranges::equal_range`.
  static std::span<const HookRow> rows_with(std::span<const HookRow> sorted,
                                            int32_t HookRow::* field, int value) {
    return {std::ranges::lower_bound(sorted, value, {}, field),
            std::ranges::upper_bound(sorted, value, {}, field)};
  }

  std::span<const HookRow> hook_rows(int dependent) const {
    return rows_with(hook_rows_, &HookRow::dependent, dependent);
  }

  template <class Sink>
  float score_arc(const Sink& sink, int head, int dependent, std::span<const HookRow> rows) {
    const bool is_trusted = tokens_.has_opinions() && tokens_.opinion(dependent).head == head;
    return features_.arc(sink, head, dependent, pruner_.log_odds(head, dependent),
                         rows_with(rows, &HookRow::head, head)) +
           (is_trusted ? search_.trust : 0);
  }

  void add_likely(int word) {
    pruner_.keep(word, search_.beam, candidates_);
    hooked_.clear();
    for (const HookRow& row : hook_rows(word)) {
      if (hooked_.empty() || hooked_.back() != row.head) hooked_.push_back(row.head);
    }
    pruner_.shorten(word, kMostHookHeads, hooked_);
    candidates_.insert(candidates_.end(), hooked_.begin(), hooked_.end());
    if (tokens_.has_opinions()) candidates_.push_back(tokens_.opinion(word).head);
  }

  // choose(word) sets `candidates_`.
  template <class Choose>
  void build_graph(Choose&& choose) {
    graph_.clear();
    for (int word = 1; word <= tokens_.words(); ++word) {
      choose(word);
      std::ranges::sort(candidates_);
      candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());
      const auto rows = hook_rows(word);
      for (const int head : candidates_) {
        const bool contested = candidates_.size() > 1;
        graph_.arcs.push_back({head, word, contested ? score_arc(weights_, head, word, rows) : 0});
      }
      graph_.end_word();
    }
  }

  bool decode(bool projective) {
    if (search_.order == 1) return decoder_.decode(graph_, projective, heads_);
    FeatureParts<WeightTable<Weight>> parts{features_, weights_};
    return decoder_.decode(graph_, parts, projective, heads_);
  }

  // Records the parts of a tree, less the arcs and whole families that `other` has too.
  void record(const Heads& tree, const Dependents& dependents, const Heads& other,
              const Dependents& other_dependents, GradientRecorder recorder) {
    FeatureParts<GradientRecorder> parts{features_, recorder};
    for (int word = 1; word <= tokens_.words(); ++word) {
      const bool moved = tree[word] != other[word];
      if (moved) score_arc(recorder, tree[word], word, hook_rows(word));
      if (search_.order == 1) continue;
      if (moved || dependents[word] != other_dependents[word]) {
        score_family(parts, tokens_.words(), tree[word], word, dependents[word]);
      }
      if (search_.projective) continue;
      for_each_crossing(tree, {tree[word], word, 0},
                        [&](const ScoredArc& first, const ScoredArc& second) {
                          if (first.dependent == word) parts.crossing(first, second);
                        });
    }
  }

  const HashedCorpus& corpus_;
  const SearchConfig& search_;
  WeightTable<Weight> weights_;
  Tokens tokens_;
  Pruner pruner_;
  TreeFeatures features_;
  std::vector<HookRow> hook_rows_;
  std::vector<int> candidates_, hooked_;
  Graph graph_;
  Decoder<FeatureParts<WeightTable<Weight>>> decoder_;
  Heads heads_;
  Dependents gold_dependents_, found_dependents_;
};

}  // namespace pparc::parser
