#include "models/context/sentence_encoder.hpp"

#include <optional>

namespace pparc {
namespace {

// A batch is cut at this many words, so that its states stay in the processor's cache. Its number
// of sentences is a multiple of the matrix product's tile height, so that no tile is partly empty.
constexpr Index kBatchWords = 256, kSentenceMultiple = 6;

constexpr Index kCachedWords = 4096;  // Each cached word takes about 4 KB.

}  // namespace

SentenceEncoder::SentenceEncoder(const ContextArchitecture& network, const EncodedSentences& text,
                                 Index cached_words)
    : network_(network), text_(text) {
  Tape tape({}, storage_);
  cache_ = {tape.constant(cached_words, network.shape().projection),
            tape.constant(cached_words, 8 * network.shape().units)};
}

Node SentenceEncoder::operator()(Tape& tape, const SentenceBatch& batch) {
  const Indices rows = cached_rows(tape, batch.words);
  const Node context = network_.run_lstm(tape, cache_.gates, rows, batch.starts, 0);
  const Node states = tape.constant(context.rows, network_.state_width());
  for (Index i = 0; i < states.rows; ++i) {
    float* rest = std::copy_n(context.value(i), context.cols, states.value(i));
    std::copy_n(cache_.projected.value(rows[i]), cache_.projected.cols, rest);
  }
  return states;
}

Indices SentenceEncoder::cached_rows(Tape& tape, const Indices& words) {
  if (std::ssize(rows_) + std::ssize(words) > cache_.gates.rows) rows_.clear();
  const Index first = std::ssize(rows_);
  Indices found, fresh;
  for (const int32_t word : words) {
    const auto [entry, is_new] = rows_.try_emplace(key(word), static_cast<int32_t>(rows_.size()));
    found.push_back(entry->second);
    if (is_new) fresh.push_back(word);
  }
  const auto [projected, gates] = network_.encode_words(tape, text_, fresh, {});
  std::copy_n(projected.values, projected.size(), cache_.projected.value(first));
  std::copy_n(gates.values, gates.size(), cache_.gates.value(first));
  return found;
}

const std::string& SentenceEncoder::key(Index word) {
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

void ContextArchitecture::encode(const EncodedSentences& text, Parameters parameters, Dense states,
                                 int threads, const Poll& poll) const {
  const auto length = [&](int32_t s) { return text.starts[s + 1] - text.starts[s]; };
  Indices sentences = range(0, text.n_sentences());
  sort_descending(sentences, length);
  std::vector<Examples> batches;
  Index largest = 0, total = 0;
  for (Examples left = sentences; !left.empty(); left = left.subspan(batches.back().size())) {
    Index count = 0, words = 0;
    while (count < std::ssize(left) && (words < kBatchWords || count % kSentenceMultiple != 0)) {
      words += length(left[count++]);
    }
    batches.push_back(left.first(count));
    largest = std::max(largest, words), total += words;
  }

  std::vector<Scratch> scratches(threads);
  std::vector<std::optional<SentenceEncoder>> encoders(threads);
  parallel_for(std::ssize(batches), 1, threads, poll, [&](int thread, Index b, Index) {
    auto& encoder = encoders[thread];
    if (!encoder) encoder.emplace(*this, text, std::clamp(kCachedWords, largest, total));
    scratches[thread].reset();
    Tape tape(parameters, scratches[thread]);
    const SentenceBatch batch(text.starts, batches[b]);
    const Node found = (*encoder)(tape, batch);
    for (Index i = 0; i < found.rows; ++i) {
      std::copy_n(found.value(i), found.cols, row_of(states, batch.words[i]));
    }
  });
}

}  // namespace pparc
