// The context network's losses.
#include "models/context/context_architecture.hpp"

namespace pparc {

class ContextArchitecture::Training final : public Objective {
 public:
  Training(const ContextArchitecture& model, const EncodedSentences& text, ContextTargets gold,
           DropoutRates dropout_rates)
      : model_(model), text_(text), gold_(std::move(gold)), dropout_(std::move(dropout_rates)) {
    const Indices& prepositions = gold_.pps.prepositions;
    for (const int32_t start : text.starts) {
      const auto first =
          std::ranges::partition_point(prepositions, [=](int32_t word) { return word < start; });
      first_query_.push_back(static_cast<int32_t>(first - prepositions.begin()));
    }
  }

  const Layout& layout() const override { return model_.layout_; }
  Index n_examples() const override { return text_.n_sentences(); }

  double accumulate(Examples all, Parameters parameters, Worker& worker) const override {
    const Indices sentences = balanced_share(all, text_.starts, worker);
    const SentenceBatch batch(text_.starts, sentences);
    Tape tape(parameters, worker.scratch, &worker.gradient, &worker.random);
    const auto [projected, gates] = model_.encode_words(tape, text_, batch.words, dropout_);
    const Node context =
        model_.run_lstm(tape, gates, range(0, gates.rows), batch.starts, dropout_.states);
    const Node states = tape.dropout(tape.join({context, projected}), dropout_.states);
    double loss = rank_loss(tape, states, batch, sentences);
    loss += pointer_loss(tape, states, batch, PointerKind::object);
    loss += pointer_loss(tape, states, batch, PointerKind::head);
    tape.backward();
    return loss;
  }

 private:
  double rank_loss(Tape& tape, Node states, const SentenceBatch& batch, Examples sentences) const {
    const PPCandidates& all = gold_.pps;
    PPCandidates pps;
    std::vector<float> targets;
    for (size_t i = 0; i < sentences.size(); ++i) {
      const int32_t s = sentences[i], first = first_query_[s], last = first_query_[s + 1];
      for (int32_t q = first; q < last; ++q) pps.append(all, q, batch.starts[i] - text_.starts[s]);
      targets.insert(targets.end(), gold_.targets.begin() + all.offsets[first],
                     gold_.targets.begin() + all.offsets[last]);
    }
    if (targets.empty()) return 0;
    return cross_entropy(model_.rank(tape, states, pps, dropout_.states), pps.offsets, targets);
  }

  double pointer_loss(Tape& tape, Node states, const SentenceBatch& batch, PointerKind kind) const {
    const PointerTargets& wanted = kind == PointerKind::object ? gold_.objects : gold_.heads;
    Indices words;
    for (int32_t i = 0; wanted.per_word > 0 && i < std::ssize(batch.words); ++i) {
      if (wanted.weights[batch.words[i] * wanted.per_word] > 0) words.push_back(i);
    }
    if (words.empty()) return 0;
    const auto output = model_.pointer(kind)(tape, states, batch.starts, words, dropout_.states);
    std::vector<float> targets(output.scores.size());
    for (size_t i = 0; i < words.size(); ++i) {
      wanted.add(batch.words[words[i]], targets.data() + output.offsets[i]);
    }
    const double loss = cross_entropy(output.scores, output.offsets, targets);
    return kind == PointerKind::head ? loss + relation_loss(tape, output.features, batch, words)
                                     : loss;
  }

  double relation_loss(Tape& tape, Node features, const SentenceBatch& batch,
                       const Indices& words) const {
    const auto count = static_cast<int32_t>(model_.shape_.n_relations);
    if (count == 0) return 0;
    std::vector<float> targets(words.size() * count);
    Indices offsets{0};
    for (const int32_t word : words) {
      const int32_t relation = gold_.relations[batch.words[word]];
      if (relation >= 0) targets[offsets.back() + relation] = 1;
      offsets.push_back(offsets.back() + count);
    }
    return cross_entropy(tape.linear(features, model_.relations_), offsets, targets);
  }

  const ContextArchitecture& model_;
  const EncodedSentences& text_;
  ContextTargets gold_;
  DropoutRates dropout_;
  Indices first_query_;  // the index of each sentence's first PP
};

std::unique_ptr<Objective> ContextArchitecture::objective(const EncodedSentences& text,
                                                          ContextTargets gold,
                                                          DropoutRates dropout_rates) const {
  return std::make_unique<Training>(*this, text, std::move(gold), std::move(dropout_rates));
}

}  // namespace pparc
