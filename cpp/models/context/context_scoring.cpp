// The context network at work, in chunks that threads share out.
#include <optional>
#include <string>
#include <unordered_map>

#include "models/context/context_batch.hpp"
#include "models/loss.hpp"

namespace pparc {
namespace {

constexpr Index kSentencesAtOnce = 24;
constexpr Index kPhrasesAtOnce = 48;
constexpr Index kWordsAtOnce = 240;
constexpr Index kCachedWords = 8192;

Indices shifted(std::span<const int32_t> indices, int32_t shift) {
  Indices moved(indices.begin(), indices.end());
  for (int32_t& index : moved) index += shift;
  return moved;
}

// Scoring never writes to a node that it did not make.
Node view(ConstDense states, Index first, Index count) {
  return {const_cast<float*>(row_of(states, first)), nullptr, count, states.cols()};
}

Node view(Dense matrix) { return {matrix.data(), nullptr, matrix.rows(), matrix.cols()}; }

}  // namespace

// What one thread's `encode_words` has given so far. That is a third of the network's work, and
// most words of a text have occurred before with the same tags.
class ContextNetwork::WordCache {
 public:
  WordCache(const ContextNetwork& model, const EncodedSentences& text, Index largest_batch)
      : model_(model), text_(text) {
    const Index size = std::min<Index>(text.starts.back(), std::max(kCachedWords, largest_batch));
    known.projected = view(storage_.take(size, model.shape_.projection));
    known.gates = view(storage_.take(size, 8 * model.shape_.units));
  }

  // The words' rows of `known`, which hold until the next call.
  Indices rows(Tape& tape, const Indices& words) {
    if (std::ssize(rows_) + std::ssize(words) > known.gates.rows) rows_.clear();
    const Index first = std::ssize(rows_);
    Indices found, fresh;
    for (const int32_t word : words) {
      const auto [entry, is_new] = rows_.try_emplace(key(word), static_cast<int32_t>(rows_.size()));
      found.push_back(entry->second);
      if (is_new) fresh.push_back(word);
    }
    const auto [projected, gates] = model_.encode_words(tape, text_, fresh, {});
    std::copy_n(projected.values, projected.size(), known.projected.value(first));
    std::copy_n(gates.values, gates.size(), known.gates.value(first));
    return found;
  }

  WordEncodings known;

 private:
  const std::string& key(Index word) {
    const auto add = [&](const auto* values, Index count) {
      key_.append(reinterpret_cast<const char*>(values), count * sizeof(*values));
    };
    key_.clear();
    add(&text_.words.rows[word], 1);
    add(&text_.words.slots[word], 1);
    for (const Indices& channel : text_.symbols) add(&channel[word], 1);
    add(text_.bits.data + word * text_.bits.width, text_.bits.width);
    return key_;
  }

  const ContextNetwork& model_;
  const EncodedSentences& text_;
  Scratch storage_;
  std::unordered_map<std::string, int32_t> rows_;
  std::string key_;
};

void ContextNetwork::encode(const EncodedSentences& text, Parameters parameters, Dense states,
                            int threads, const Poll& poll) const {
  // Sentences of like length share a batch, which keeps the recurrent products full.
  Indices order = range(0, text.n_sentences());
  std::ranges::stable_sort(order, {},
                           [&](int32_t s) { return text.starts[s] - text.starts[s + 1]; });
  const Batch longest(text, Examples(order).first(std::min(kSentencesAtOnce, std::ssize(order))));
  std::vector<Scratch> scratches(threads);
  std::vector<std::optional<WordCache>> caches(threads);
  parallel_for(
      std::ssize(order), kSentencesAtOnce, threads, poll, [&](int thread, Index begin, Index end) {
        scratches[thread].reset();
        Tape tape(parameters, scratches[thread]);
        auto& cache = caches[thread];
        if (!cache) cache.emplace(*this, text, std::ssize(longest.words));
        const Batch batch(text, Examples(order).subspan(begin, end - begin));
        const Indices rows = cache->rows(tape, batch.words);
        const auto [projected, gates] = cache->known;
        const Node context = run_lstm(tape, gates, rows, batch.starts, 0);
        for (Index i = 0; i < context.rows; ++i) {
          float* rest = std::copy_n(context.value(i), context.cols, row_of(states, batch.words[i]));
          std::copy_n(projected.value(rows[i]), projected.cols, rest);
        }
      });
}

void ContextNetwork::point(PointerKind kind, ConstDense states, const Indices& starts,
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
        const auto output = (kind == PointerKind::object ? objects_ : heads_)(
            tape, view(states, start, starts[end] - start),
            shifted(std::span(starts).subspan(begin, end - begin + 1), -start),
            shifted(own, -start), 0);
        for (size_t i = 0; i < own.size(); ++i) {
          softmax(output.scores.value(output.offsets[i]),
                  output.offsets[i + 1] - output.offsets[i]);
        }
        std::copy_n(output.scores.values, output.scores.size(),
                    probabilities + first_output[begin]);
      });
}

void ContextNetwork::relations(ConstDense states, const Indices& words, Parameters parameters,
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

void ContextNetwork::rank(ConstDense states, const PPCandidates& pps, Parameters parameters,
                          float* scores, int threads, const Poll& poll) const {
  std::vector<Scratch> scratches(threads);
  parallel_for(std::ssize(pps.objects), kPhrasesAtOnce, threads, poll,
               [&](int thread, Index begin, Index end) {
                 scratches[thread].reset();
                 Tape tape(parameters, scratches[thread]);
                 PPCandidates own;
                 for (Index q = begin; q < end; ++q) append(own, pps, q, 0);
                 const Node found = rank(tape, view(states, 0, states.rows()), own, 0);
                 std::copy_n(found.values, found.size(), scores + pps.offsets[begin]);
               });
}

}  // namespace pparc
