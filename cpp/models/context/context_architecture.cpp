#include "models/context/context_architecture.hpp"

namespace pparc {
namespace {

Index input_width(const ContextArchitecture::Shape& shape) {
  Index width = shape.projection;
  for (const auto& channel : shape.channels) width += channel.width;
  return width;
}

}  // namespace

ContextArchitecture::ContextArchitecture(Shape shape)
    : shape_(std::move(shape)),
      input_width_(input_width(shape_)),
      state_width_(2 * shape_.units + shape_.projection),
      projection_(layout_, "projection", shape_.dim + shape_.n_bits, shape_.projection),
      objects_(layout_, "object", state_width_, shape_.hidden / 2),
      heads_(layout_, "head", state_width_, shape_.hidden),
      relations_(layout_, "relations", shape_.hidden, shape_.n_relations),
      phrase_(layout_, "phrase", 2 * state_width_, shape_.hidden),
      phrase_gate_(layout_, "phrase_gate", shape_.hidden, shape_.hidden),
      phrase_term_(layout_, "phrase_term", shape_.hidden, shape_.hidden),
      head_gate_(layout_, "candidate_gate", state_width_, shape_.hidden),
      head_term_(layout_, "candidate_term", shape_.hidden, shape_.hidden),
      product_term_(layout_, "product_term", shape_.hidden, shape_.hidden),
      output_(layout_, "output", shape_.hidden, 1),
      distance_terms_(layout_.matrix("distance_terms", kDistanceBuckets, shape_.hidden)),
      rank_terms_(layout_.matrix("rank_terms", kDistanceBuckets, shape_.hidden)) {
  for (Index i = 0; i < shape_.layers; ++i) {
    layers_.emplace_back(layout_, "lstm" + std::to_string(i),
                         i == 0 ? input_width_ : 2 * shape_.units, shape_.units);
  }
  for (const auto& [size, width] : shape_.channels) {
    embeddings_.push_back(
        layout_.table("symbols" + std::to_string(embeddings_.size()), size, width));
  }
  shifts_ = layout_.table("shifts", shape_.n_relearned, shape_.dim);
}

ContextArchitecture::WordEncodings ContextArchitecture::encode_words(
    Tape& tape, const EncodedSentences& text, const Indices& words,
    const DropoutRates& dropout_rates) const {
  const Index n_words = std::ssize(words), width = shape_.dim + shape_.n_bits;
  const Node vectors =
      shifts_.rows > 0 ? tape.variable(n_words, width) : tape.constant(n_words, width);
  for (Index i = 0; i < n_words; ++i) {
    text.words.write(words[i], tape.parameters, shifts_, vectors.value(i));
    text.bits.write(words[i], vectors.value(i) + shape_.dim);
  }
  tape.record([&tape, &text, &words, vectors, this] {
    for (Index i = 0; vectors.grads && i < vectors.rows; ++i) {
      text.words.backward(words[i], vectors.grad(i), *tape.gradient, shifts_);
    }
  });

  const Node projected = tape.linear(tape.dropout(vectors, dropout_rates.inputs), projection_);
  std::vector<Node> parts{projected};
  for (size_t c = 0; c < embeddings_.size(); ++c) {
    Indices symbols(n_words);
    for (Index i = 0; i < n_words; ++i) {
      const int32_t symbol = text.symbols[c][words[i]];
      const bool hidden =
          tape.is_training() && tape.random->uniform() < dropout_rates.symbols[c][symbol];
      symbols[i] = hidden ? 0 : symbol;
    }
    parts.push_back(tape.embed(embeddings_[c], std::move(symbols)));
  }
  return {projected, layers_[0].gates(tape, tape.dropout(tape.join(parts), dropout_rates.states))};
}

Node ContextArchitecture::run_lstm(Tape& tape, Node gates, const Indices& rows,
                                   const Indices& starts, float dropout) const {
  Node states = layers_[0].run(tape, gates, rows, starts);
  for (const BiLstm& layer : std::span(layers_).subspan(1)) {
    states = layer.run(tape, layer.gates(tape, tape.dropout(states, dropout)),
                       range(0, states.rows), starts);
  }
  return states;
}

// score = output · relu(terms for the candidate, the phrase, their product, the distance and rank)
Node ContextArchitecture::rank(Tape& tape, Node states, const PPCandidates& pps,
                               float dropout) const {
  Indices words = pps.candidates;  // A word that several PPs share is projected once.
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());

  Indices owners, places, distances, ranks;
  for (int32_t q = 0; q < std::ssize(pps.objects); ++q) {
    const int32_t first = std::min(pps.prepositions[q], pps.objects[q]);
    const int32_t last = std::max(pps.prepositions[q], pps.objects[q]);
    const auto begin = pps.candidates.begin() + pps.offsets[q];
    const auto end = pps.candidates.begin() + pps.offsets[q + 1];
    const auto n_left = std::count_if(begin, end, [&](int32_t word) { return word < first; });
    for (auto word = begin; word != end; ++word) {
      const bool is_left = *word < first;
      owners.push_back(q);
      places.push_back(
          static_cast<int32_t>(std::ranges::lower_bound(words, *word) - words.begin()));
      distances.push_back(distance_bucket(*word - (is_left ? first : last)));
      ranks.push_back(distance_bucket(word - begin - n_left + !is_left));
    }
  }

  const auto project = [&](Node inputs, Linear layer) {
    return tape.dropout(tape.relu(tape.linear(inputs, layer)), dropout);
  };
  const Node phrases =
      project(tape.join({tape.gather(states, pps.prepositions), tape.gather(states, pps.objects)}),
              phrase_);
  const Node heads = project(tape.gather(states, std::move(words)), head_gate_);
  const Node products = tape.times(tape.gather(heads, places),
                                   tape.gather(tape.linear(phrases, phrase_gate_), owners));
  const Node sum = tape.linear(products, product_term_);
  tape.add_gathered(sum, tape.linear(heads, head_term_), std::move(places));
  tape.add_gathered(sum, tape.linear(phrases, phrase_term_), std::move(owners));
  tape.add_embedded(sum, distance_terms_, std::move(distances));
  tape.add_embedded(sum, rank_terms_, std::move(ranks));
  return tape.linear(tape.relu(sum), output_);
}

}  // namespace pparc
