// The context ranker's network for tagged sentences and word tuples. A BiLSTM gives each word a
// state, and three layers read the states. An adposition points at its object, a PP ranks its
// candidates, and every word points at its head.
#pragma once

#include "models/context/lstm.hpp"
#include "models/context/pointer.hpp"
#include "models/context/sentence_batch.hpp"
#include "models/word_inputs.hpp"

namespace pparc {

// Sentences laid end to end.
struct EncodedSentences {
  Index n_sentences() const { return std::ssize(starts) - 1; }

  Indices starts;
  WordInputs words;
  BinaryFeatures bits;
  std::vector<Indices> symbols;  // Each channel, such as tags, numbers each word. 0 is unknown.
};

// PPs in the order of their prepositions' sentences. Indices are words of the EncodedSentences.
struct PPCandidates {
  // Adds a PP, with `shift` added to the numbers of its words.
  void append(int32_t preposition, int32_t object, std::span<const int32_t> heads, int32_t shift) {
    if (offsets.empty()) offsets.push_back(0);
    prepositions.push_back(preposition + shift);
    objects.push_back(object + shift);
    for (const int32_t head : heads) candidates.push_back(head + shift);
    offsets.push_back(static_cast<int32_t>(candidates.size()));
  }
  void append(const PPCandidates& from, Index pp, int32_t shift) {
    const int32_t* heads = from.candidates.data();
    append(from.prepositions[pp], from.objects[pp],
           {heads + from.offsets[pp], heads + from.offsets[pp + 1]}, shift);
  }

  Indices prepositions, objects, offsets, candidates;
};

struct ContextTargets {
  PPCandidates pps;
  std::vector<float> targets;  // per candidate
  PointerTargets objects, heads;
  Indices relations;  // each word's relation, or -1 if it is unknown
};

class ContextArchitecture {
 public:
  struct Channel {
    Index size, width;
  };
  struct Shape {
    Index dim, n_bits, n_relearned;
    std::vector<Channel> channels;
    Index projection, units, layers, hidden, n_relations;
  };
  struct DropoutRates {
    float inputs, states;
    std::vector<std::vector<float>>
        symbols;  // for each symbol of each channel, the probability that it is hidden
  };
  enum class PointerKind { object, head };

  explicit ContextArchitecture(Shape shape);

  const Shape& shape() const { return shape_; }
  const Layout& layout() const { return layout_; }
  Index state_width() const { return state_width_; }

  void encode(const EncodedSentences& text, Parameters parameters, Dense states, int threads,
              const Poll& poll) const;

  // Writes, for each of the ascending `words`, a probability for each word of its sentence.
  void point(PointerKind kind, ConstDense states, const Indices& starts, const Indices& words,
             Parameters parameters, float* probabilities, int threads, const Poll& poll) const;

  // Writes, for each of `words`, a probability for each relation to its head.
  void relations(ConstDense states, const Indices& words, Parameters parameters,
                 float* probabilities, int threads, const Poll& poll) const;

  void rank(ConstDense states, const PPCandidates& pps, Parameters parameters, float* scores,
            int threads, const Poll& poll) const;

  // The training objective. Each of its examples is a sentence.
  std::unique_ptr<Objective> objective(const EncodedSentences& text, ContextTargets gold,
                                       DropoutRates dropout_rates) const;

  // The methods above are built from the steps below.

  // What does not depend on a word's context: its projected vector and the first layer's gates.
  struct WordEncodings {
    Node projected, gates;
  };

  WordEncodings encode_words(Tape& tape, const EncodedSentences& text, const Indices& words,
                             const DropoutRates& dropout_rates) const;
  Node run_lstm(Tape& tape, Node gates, const Indices& rows, const Indices& starts,
                float dropout) const;
  Node rank(Tape& tape, Node states, const PPCandidates& pps, float dropout) const;

  const Pointer& pointer(PointerKind kind) const {
    return kind == PointerKind::object ? objects_ : heads_;
  }

 private:
  class Training;

  Shape shape_;
  Index input_width_, state_width_;
  Layout layout_;
  Linear projection_;
  std::vector<ParameterBlock> embeddings_;
  std::vector<BiLstm> layers_;
  Pointer objects_, heads_;
  Linear relations_;
  Linear phrase_, phrase_gate_, phrase_term_, head_gate_, head_term_, product_term_, output_;
  ParameterBlock distance_terms_, rank_terms_, shifts_;
};

}  // namespace pparc
