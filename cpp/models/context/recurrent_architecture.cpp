#include "models/context/recurrent_architecture.hpp"

#include <cmath>

namespace pparc {
namespace {

// The weights of the losses. An arc's loss has weight 1, or more if the arc attaches a PP.
constexpr float kTagWeight = 0.5f, kFineTagWeight = 0.25f, kRelationWeight = 0.5f;
constexpr float kFeatureWeight = 0.25f;

// A user's tags may be wrong or missing, so training hides some tags even in a tagged sentence.
constexpr float kTagsLost = 0.1f, kColumnLost = 0.25f;

Index relation_width(Index hidden) { return round_up(hidden / 2, 16); }

// The loss of a choice among the columns in each row of `logits`.
double row_loss(Node logits, const std::vector<float>& targets) {
  Indices offsets(logits.rows + 1);
  for (Index row = 0; row <= logits.rows; ++row) offsets[row] = int32_t(row * logits.cols);
  return cross_entropy(logits, offsets, targets);
}

}  // namespace

RecurrentArchitecture::RecurrentArchitecture(const Shape& shape)
    : shape_(shape),
      projection_(layout_, "projection", shape.dim, shape.hidden),
      forms_(layout_.table("forms", shape.n_forms, shape.hidden)),
      spellings_(layout_.table("spellings", shape.n_spellings, shape.hidden)),
      given_tags_(layout_.table("given_tags", shape.n_tags, shape.hidden)),
      given_fine_tags_(layout_.table("given_fine_tags", shape.n_fine_tags, shape.hidden)),
      heads_(layout_, "head", 2 * shape.units, shape.hidden),
      tags_(layout_, "tags", 2 * shape.units, shape.n_tags),
      fine_tags_(layout_, "fine_tags", 2 * shape.units, shape.n_fine_tags),
      prepositions_(layout_, "prepositions", 2 * shape.units, 1),
      relation_dependent_(layout_, "relation_dependent", 2 * shape.units,
                          relation_width(shape.hidden)),
      relation_head_(layout_, "relation_head", 2 * shape.units, relation_width(shape.hidden)),
      relations_(layout_, "relations", relation_width(shape.hidden), shape.n_relations),
      role_hidden_(layout_, "role_hidden", 6 * shape.units, shape.n_supersenses ? shape.hidden : 0),
      supersenses_(layout_, "supersenses", shape.hidden, shape.n_supersenses),
      features_(layout_, "features", 2 * shape.units, shape.n_features) {
  for (Index i = 0; i < shape.layers; ++i) {
    layers_.emplace_back(layout_, "lstm" + std::to_string(i),
                         i == 0 ? shape.hidden : 2 * shape.units, shape.units);
  }
}

class RecurrentArchitecture::Training final : public Objective {
 public:
  Training(const RecurrentArchitecture& model, RecurrentExamples examples, DropoutRates dropout)
      : model_(model), data_(std::move(examples)), dropout_(std::move(dropout)) {}

  const Layout& layout() const override { return model_.layout_; }
  Index n_examples() const override { return std::ssize(data_.starts) - 1; }

  double accumulate(Examples all, Parameters parameters, Worker& worker) const override {
    const SentenceBatch batch(data_.starts, balanced_share(all, data_.starts, worker));
    if (batch.words.empty()) return 0;
    Tape tape(parameters, worker.scratch, &worker.gradient, &worker.random);
    Node states = tape.dropout(inputs(tape, batch), dropout_.states);
    for (const BiLstm& layer : model_.layers_) {
      states = layer.run(tape, layer.gates(tape, states), range(0, states.rows), batch.starts);
      tape.dropout(states, dropout_.states);
    }
    double loss = head_loss(tape, states, batch);
    loss += label_loss(tape, states, model_.tags_, batch, data_.tags, kTagWeight);
    loss += label_loss(tape, states, model_.fine_tags_, batch, data_.fine_tags, kFineTagWeight);
    loss += relation_loss(tape, states, batch);
    loss += preposition_loss(tape, states, batch);
    loss += supersense_loss(tape, states, batch);
    loss += feature_loss(tape, states, batch);
    tape.backward();
    return loss;
  }

 private:
  Node inputs(Tape& tape, const SentenceBatch& batch) const {
    const auto happens = [&](float chance) { return tape.random->uniform() < chance; };
    const Index size = std::ssize(batch.words);
    const Node vectors = tape.constant(size, model_.shape_.dim);
    Indices forms(size, -1), tags(size, -1), fine_tags(size, -1);
    for (size_t s = 1; s < batch.starts.size(); ++s) {
      const bool is_tagged = !happens(dropout_.tags);
      const bool shows_tags = is_tagged && !happens(kColumnLost / 2);
      const bool shows_fine_tags = is_tagged && !happens(kColumnLost);
      for (Index i = batch.starts[s - 1]; i < batch.starts[s]; ++i) {
        const int32_t word = batch.words[i], row = data_.vector_rows[word];
        const bool is_known = !happens(dropout_.words);
        std::fill_n(vectors.value(i), vectors.cols, 0.f);
        if (is_known && row >= 0) {
          std::copy_n(row_of(data_.vectors, row), vectors.cols, vectors.value(i));
        }
        const int32_t form = data_.forms[word];
        if (is_known && form >= 0 && !happens(dropout_.forms[form])) forms[i] = form;
        if (!is_tagged || happens(kTagsLost)) continue;
        if (shows_tags) tags[i] = data_.tags[word];
        if (shows_fine_tags) fine_tags[i] = data_.fine_tags[word];
      }
    }
    const Node sum = tape.linear(tape.dropout(vectors, dropout_.states), model_.projection_);
    tape.add_embedded(sum, model_.forms_, std::move(forms));
    tape.add_embedded(sum, model_.given_tags_, std::move(tags));
    tape.add_embedded(sum, model_.given_fine_tags_, std::move(fine_tags));
    for (Index feature = 0; feature < runtime::kSpellingFeatures; ++feature) {
      Indices rows = batch.words;
      for (int32_t& row : rows)
        row = data_.spellings[Index{row} * runtime::kSpellingFeatures + feature];
      tape.add_embedded(sum, model_.spellings_, std::move(rows));
    }
    return sum;
  }

  double head_loss(Tape& tape, Node states, const SentenceBatch& batch) const {
    const auto output =
        model_.heads_(tape, states, batch.starts, range(0, states.rows), dropout_.states / 2);
    std::vector<float> targets(output.scores.size());
    for (size_t i = 0; i < batch.words.size(); ++i) {
      data_.heads.add(batch.words[i], targets.data() + output.offsets[i]);
    }
    return cross_entropy(output.scores, output.offsets, targets);
  }

  static double label_loss(Tape& tape, Node inputs, Linear layer, const SentenceBatch& batch,
                           const Indices& labels, float weight) {
    const Index count = layer.weights.cols;
    if (count == 0) return 0;
    std::vector<float> targets(inputs.rows * count);
    for (Index i = 0; i < inputs.rows; ++i) {
      if (const int32_t label = labels[batch.words[i]]; label >= 0) {
        targets[i * count + label] = weight;
      }
    }
    return row_loss(tape.linear(inputs, layer), targets);
  }

  double relation_loss(Tape& tape, Node states, const SentenceBatch& batch) const {
    if (model_.shape_.n_relations == 0) return 0;
    Indices heads;
    for (size_t s = 1; s < batch.starts.size(); ++s) {
      for (Index i = batch.starts[s - 1]; i < batch.starts[s]; ++i) {
        heads.push_back(batch.starts[s - 1] +
                        data_.heads.places[batch.words[i] * data_.heads.per_word]);
      }
    }
    const Node above = tape.linear(states, model_.relation_head_);
    const Node hidden =
        tape.add_gathered(tape.linear(states, model_.relation_dependent_), above, std::move(heads));
    return label_loss(tape, tape.relu(hidden), model_.relations_, batch, data_.relations,
                      kRelationWeight);
  }

  double preposition_loss(Tape& tape, Node states, const SentenceBatch& batch) const {
    const Node logits = tape.linear(states, model_.prepositions_);
    double loss = 0;
    for (Index i = 0; i < logits.rows; ++i) {
      const float target = data_.prepositions[batch.words[i]];
      if (target < 0) continue;
      float scores[] = {0, logits.values[i]};
      const float targets[] = {1 - target, target};
      loss += differentiate(Loss::logistic, scores, targets, 2);
      logits.grads[i] = scores[1];
    }
    return loss;
  }

  // Each feature has a softmax over its values and its absence, whose logit is zero.
  double feature_loss(Tape& tape, Node states, const SentenceBatch& batch) const {
    const Index count = model_.shape_.n_features;
    if (count == 0) return 0;
    const Node logits = tape.linear(states, model_.features_);
    double loss = 0;
    for (Index i = 0; i < logits.rows; ++i) {
      const Index set = data_.features[batch.words[i]];
      if (set < 0) continue;
      const uint8_t* const has = &data_.feature_sets[set * count];
      const float* const own = logits.value(i);
      float* const grads = logits.grad(i);
      for (size_t feature = 1; feature < data_.feature_starts.size(); ++feature) {
        const Index first = data_.feature_starts[feature - 1], end = data_.feature_starts[feature];
        float sum = 1;
        for (Index v = first; v < end; ++v)
          sum += grads[v] = std::exp(std::clamp(own[v], -30.f, 30.f));
        loss += kFeatureWeight * std::log(sum);
        for (Index v = first; v < end; ++v) {
          grads[v] = kFeatureWeight * (grads[v] / sum - has[v]);
          loss -= kFeatureWeight * has[v] * own[v];
        }
      }
    }
    return loss;
  }

  double supersense_loss(Tape& tape, Node states, const SentenceBatch& batch) const {
    const Index count = model_.shape_.n_supersenses;
    Indices prepositions, objects, heads;
    std::vector<float> targets;
    for (size_t s = 1; count > 0 && s < batch.starts.size(); ++s) {
      for (int32_t first = batch.starts[s - 1], i = first; i < batch.starts[s]; ++i) {
        const int32_t word = batch.words[i];
        if (data_.objects[word] < 0 || data_.pp_heads[word] < 0) continue;
        prepositions.push_back(i);
        objects.push_back(first + data_.objects[word]);
        heads.push_back(first + data_.pp_heads[word]);
        targets.resize(targets.size() + count);
        data_.supersenses.add(word, &targets.back() + 1 - count);
      }
    }
    if (targets.empty()) return 0;
    const Node joined =
        tape.join({tape.gather(states, std::move(prepositions)),
                   tape.gather(states, std::move(objects)), tape.gather(states, std::move(heads))});
    const Node hidden = tape.relu(tape.linear(joined, model_.role_hidden_));
    return row_loss(tape.linear(tape.dropout(hidden, dropout_.states), model_.supersenses_),
                    targets);
  }

  const RecurrentArchitecture& model_;
  RecurrentExamples data_;
  DropoutRates dropout_;
};

std::unique_ptr<Objective> RecurrentArchitecture::objective(RecurrentExamples examples,
                                                            DropoutRates dropout) const {
  return std::make_unique<Training>(*this, std::move(examples), std::move(dropout));
}

}  // namespace pparc
