#include "parser/tagging/labeller.hpp"

namespace pparc::parser {

void score_labels(const HashedCorpus& corpus, std::span<const int32_t> heads,
                  WeightTable<Quantised> weights, LabelUses uses, int threads, const Poll& poll,
                  std::span<float> scores) {
  const SentenceOffsets& sentences = corpus.sentences;
  parallel_for(sentences.count(), 64, threads, poll, [&](int, int64_t begin, int64_t end) {
    Labeller labeller(weights, uses);
    Tokens tokens;
    Heads tree;
    FeatureDropout none;
    float* score = scores.data() + sentences.starts[begin] * uses.size();
    for (int64_t sentence = begin; sentence < end; ++sentence) {
      tokens.assign(sentences.of(corpus.forms, sentence), sentences.of(corpus.analyses, sentence));
      assign_heads(sentences.of(heads, sentence), tree);
      labeller.run(tokens, tree, none, [&](int word, int) {
        const int use = tree[word] == 0 ? kUnderRoot : kUnderWord;
        for (int label = 0; label < std::ssize(uses); ++label) {
          *score++ = uses[label] & use ? labeller.score(label) : kImpossible;
        }
      });
    }
  });
}

void train_labeller(const HashedCorpus& corpus, std::span<const int32_t> heads,
                    std::span<const int32_t> labels, LabelUses uses, AveragedAdaGrad& trainer,
                    const Poll& poll) {
  const SentenceOffsets& sentences = corpus.sentences;
  trainer.run_epoch(sentences, poll, [&](const InterruptCheck&) {
    return [&, labeller = Labeller(trainer.weights(), uses), tokens = Tokens(), gold = Heads()](
               int64_t sentence, FeatureDropout& dropout, SparseGradient& gradient) mutable {
      tokens.assign(sentences.of(corpus.forms, sentence), sentences.of(corpus.analyses, sentence));
      assign_heads(sentences.of(heads, sentence), gold);
      labeller.run(tokens, gold, dropout, [&](int word, int) {
        labeller.learn(sentences.of(labels, sentence)[word - 1], gradient);
      });
    };
  });
}

}  // namespace pparc::parser
