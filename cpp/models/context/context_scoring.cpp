// Computes each output of the context network. The threads share the work in chunks.
#include "models/context/context_architecture.hpp"
#include "models/loss.hpp"

namespace pparc {
namespace {

constexpr Index kSentencesAtOnce = 24;
constexpr Index kPhrasesAtOnce = 48;
constexpr Index kWordsAtOnce = 240;

Indices shifted(std::span<const int32_t> indices, int32_t shift) {
  Indices moved(indices.begin(), indices.end());
  for (int32_t& index : moved) index += shift;
  return moved;
}

// Some rows of the states as a node, with no copy. This is safe since scoring only reads them.
Node view(ConstDense states, Index first, Index count) {
  return {const_cast<float*>(row_of(states, first)), nullptr, count, states.cols()};
}

}  // namespace

void ContextArchitecture::point(PointerKind kind, ConstDense states, const Indices& starts,
                                const Indices& words, Parameters parameters, float* probabilities,
                                int threads, const Poll& poll) const {
  const Index n_sentences = std::ssize(starts) - 1;
  std::vector<Index> first_word{0}, first_output{0};
  for (Index s = 0; s < n_sentences; ++s) {
    first_word.push_back(std::ranges::lower_bound(words, starts[s + 1]) - words.begin());
    first_output.push_back(first_output[s] +
                           (first_word[s + 1] - first_word[s]) * (starts[s + 1] - starts[s]));
  }
  std::vector<Scratch> scratches(threads);
  parallel_for(
      n_sentences, kSentencesAtOnce, threads, poll, [&](int thread, Index begin, Index end) {
        scratches[thread].reset();
        Tape tape(parameters, scratches[thread]);
        const int32_t start = starts[begin];
        const auto own =
            std::span(words).subspan(first_word[begin], first_word[end] - first_word[begin]);
        const auto output = pointer(kind).probabilities(
            tape, view(states, start, starts[end] - start),
            shifted(std::span(starts).subspan(begin, end - begin + 1), -start),
            shifted(own, -start));
        std::copy_n(output.scores.values, output.scores.size(),
                    probabilities + first_output[begin]);
      });
}

void ContextArchitecture::relations(ConstDense states, const Indices& words, Parameters parameters,
                                    float* probabilities, int threads, const Poll& poll) const {
  const Index count = shape_.n_relations;
  if (count == 0) return;
  std::vector<Scratch> scratches(threads);
  parallel_for(
      std::ssize(words), kWordsAtOnce, threads, poll, [&](int thread, Index begin, Index end) {
        scratches[thread].reset();
        Tape tape(parameters, scratches[thread]);
        const Indices own(words.begin() + begin, words.begin() + end);
        const Node scores =
            tape.linear(heads_.features(tape, view(states, 0, states.rows()), own, 0), relations_);
        for (Index i = 0; i < scores.rows; ++i) softmax(scores.value(i), count);
        std::copy_n(scores.values, scores.size(), probabilities + begin * count);
      });
}

void ContextArchitecture::rank(ConstDense states, const PPCandidates& pps, Parameters parameters,
                               float* scores, int threads, const Poll& poll) const {
  std::vector<Scratch> scratches(threads);
  parallel_for(std::ssize(pps.objects), kPhrasesAtOnce, threads, poll,
               [&](int thread, Index begin, Index end) {
                 scratches[thread].reset();
                 Tape tape(parameters, scratches[thread]);
                 PPCandidates own;
                 for (Index q = begin; q < end; ++q) own.append(pps, q, 0);
                 const Node found = rank(tape, view(states, 0, states.rows()), own, 0);
                 std::copy_n(found.values, found.size(), scores + pps.offsets[begin]);
               });
}

}  // namespace pparc
