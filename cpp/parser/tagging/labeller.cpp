#include "parser/tagging/labeller.hpp"

namespace pparc::parser {

void train_labeller(const HashedCorpus& corpus, std::span<const int32_t> heads,
                    std::span<const int32_t> labels, LabelUses uses, AveragedAdaGrad& trainer,
                    const Poll& poll) {
  const SentenceOffsets& sentences = corpus.sentences;
  trainer.run_epoch(sentences, poll, [&](const InterruptCheck&) {
    return [&, labeller = Labeller(trainer.weights(), uses), tokens = Tokens(), gold = Heads()](
               int64_t sentence, FeatureDropout& dropout, SparseGradient& gradient) mutable {
      tokens.assign(corpus, sentence);
      assign_heads(sentences.of(heads, sentence), gold);
      const auto rows = corpus.hook_offsets.of(corpus.hook_rows, sentence);
      labeller.run(tokens, gold, rows, dropout, [&](int word, int) {
        labeller.learn(sentences.of(labels, sentence)[word - 1], gradient);
      });
    };
  });
}

}  // namespace pparc::parser
