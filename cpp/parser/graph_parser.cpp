#include "parser/graph_parser.hpp"

#include "parser/decoding/tree_search.hpp"

namespace pparc::parser {

void parse(const HashedCorpus& corpus, std::span<const int32_t> pins, const ParserWeights& model,
           int threads, const Poll& poll, std::span<int32_t> heads, std::span<float> label_scores) {
  const SentenceOffsets& sentences = corpus.sentences;
  std::atomic<int64_t> next = 0;
  const auto size = static_cast<int>(std::min<int64_t>(threads, sentences.count()));
  ThreadGroup::run(size, [&](ThreadGroup& group, int thread) {
    int64_t sentence = 0;
    const InterruptCheck check_interrupt = interrupt_check(group, thread, poll, sentence);
    TreeSearch searcher(corpus, model.search, model.tree, check_interrupt);
    Labeller labeller(model.labeller, model.label_uses);
    FeatureDropout none;
    while ((sentence = next++) < sentences.count()) {
      check_interrupt();
      if (sentences.length(sentence) == 0) continue;
      searcher.load(sentence, none);
      const Heads& tree = searcher.find(sentences.of(pins, sentence));
      std::copy(tree.begin() + 1, tree.end(), sentences.of(heads, sentence).begin());
      const auto rows = corpus.hook_offsets.of(corpus.hook_rows, sentence);
      labeller.run(searcher.tokens(), tree, rows, none, [&](int word, int) {
        const size_t row = sentences.starts[sentence] + word - 1;
        float* const scores = &label_scores[row * model.label_uses.size()];
        labeller.write_scores(tree[word], scores);
        if (!searcher.tokens().has_opinions()) return;
        const Opinion& opinion = searcher.tokens().opinion(word);
        const bool is_known = 0 <= opinion.label && opinion.label < std::ssize(model.label_uses);
        if (is_known && opinion.head == tree[word]) scores[opinion.label] += model.label_trust;
      });
    }
  });
}

void train_trees(const HashedCorpus& corpus, std::span<const int32_t> heads,
                 const SearchConfig& search, AveragedAdaGrad& trainer, const Poll& poll) {
  trainer.run_epoch(corpus.sentences, poll, [&](const InterruptCheck& check_interrupt) {
    return [&, searcher = TreeSearch(corpus, search, trainer.weights(), check_interrupt),
            gold = Heads()](int64_t sentence, FeatureDropout& dropout,
                            SparseGradient& gradient) mutable {
      assign_heads(corpus.sentences.of(heads, sentence), gold);
      searcher.load(sentence, dropout);
      searcher.learn(gold, gradient);
    };
  });
}

void projectivise(Heads& heads) {
  const int words = static_cast<int>(heads.size()) - 1;
  const auto length = [&](int word) { return std::abs(heads[word] - word); };
  std::vector<int> order(words);
  std::iota(order.begin(), order.end(), 1);

  // Whether the arc into a word passes over one that is not below its head.
  const auto is_non_projective = [&](int word) {
    const int head = heads[word];
    for (int between = std::min(head, word) + 1; between < std::max(head, word); ++between) {
      if (!descends(heads, between, head)) return true;
    }
    return false;
  };
  for (bool lifted = true; lifted;) {
    lifted = false;
    std::ranges::stable_sort(order, {}, length);
    for (const int word : order) {
      for (; is_non_projective(word); lifted = true) heads[word] = heads[heads[word]];
    }
  }
}

}  // namespace pparc::parser
