// The context network at work, in chunks that threads share out.
#include <optional>
#include <string>
#include <unordered_map>

#include "models/context_batch.hpp"
#include "models/loss.hpp"

namespace pparc {
namespace {

constexpr Index kSentencesAtOnce = 24;
constexpr Index kPhrasesAtOnce = 48;
constexpr Index kWordsAtOnce = 240;
constexpr Index kRemembered = 8192;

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

// What one thread's `read_alone` has given so far. That is a third of the network's work, and most
// words of a text have occurred before with the same tags.
class Context::Memo {
 public:
  Memo(const Context& model, const Text& text, Index largest_batch) : model_(model), text_(text) {
    const Index size = std::min<Index>(text.starts.back(), std::max(kRemembered, largest_batch));
    known.projected = view(memory_.take(size, model.shape_.projection));
    known.gates = view(memory_.take(size, 8 * model.shape_.units));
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
    const auto [projected, gates] = model_.read_alone(tape, text_, fresh, {});
    std::copy_n(projected.values, projected.size(), known.projected.value(first));
    std::copy_n(gates.values, gates.size(), known.gates.value(first));
    return found;
  }

  Alone known;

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

  const Context& model_;
  const Text& text_;
  Scratch memory_;
  std::unordered_map<std::string, int32_t> rows_;
  std::string key_;
};

void Context::read(const Text& text, Parameters parameters, Dense states, int threads,
                   const Poll& poll) const {
  // Sentences of like length share a batch, which keeps the recurrent products full.
  Indices order = range(0, text.n_sentences());
  std::ranges::stable_sort(order, {},
                           [&](int32_t s) { return text.starts[s] - text.starts[s + 1]; });
  const Batch longest(text, Examples(order).first(std::min(kSentencesAtOnce, std::ssize(order))));
  std::vector<Scratch> scratches(threads);
  std::vector<std::optional<Memo>> memos(threads);
  parallel_for(
      std::ssize(order), kSentencesAtOnce, threads, poll, [&](int member, Index begin, Index end) {
        scratches[member].reset();
        Tape tape(parameters, scratches[member]);
        auto& memo = memos[member];
        if (!memo) memo.emplace(*this, text, std::ssize(longest.words));
        const Batch batch(text, Examples(order).subspan(begin, end - begin));
        const Indices rows = memo->rows(tape, batch.words);
        const auto [projected, gates] = memo->known;
        const Node context = read_in_context(tape, gates, rows, batch.starts, 0);
        for (Index i = 0; i < context.rows; ++i) {
          float* rest = std::copy_n(context.value(i), context.cols, row_of(states, batch.words[i]));
          std::copy_n(projected.value(rows[i]), projected.cols, rest);
        }
      });
}

void Context::point(Arc arc, ConstDense states, const Indices& starts, const Indices& words,
                    Parameters parameters, float* probabilities, int threads,
                    const Poll& poll) const {
  const Index n_sentences = std::ssize(starts) - 1;
  std::vector<Index> first_word{0}, first_output{0};
  for (Index s = 0; s < n_sentences; ++s) {
    first_word.push_back(std::ranges::lower_bound(words, starts[s + 1]) - words.begin());
    first_output.push_back(first_output[s] +
                           (first_word[s + 1] - first_word[s]) * (starts[s + 1] - starts[s]));
  }
  std::vector<Scratch> scratches(threads);
  parallel_for(
      n_sentences, kSentencesAtOnce, threads, poll, [&](int member, Index begin, Index end) {
        scratches[member].reset();
        Tape tape(parameters, scratches[member]);
        const int32_t start = starts[begin];
        const auto own =
            std::span(words).subspan(first_word[begin], first_word[end] - first_word[begin]);
        const auto choices = (arc == Arc::object ? objects_ : heads_)(
            tape, view(states, start, starts[end] - start),
            shifted(std::span(starts).subspan(begin, end - begin + 1), -start),
            shifted(own, -start), 0);
        for (size_t i = 0; i < own.size(); ++i) {
          softmax(choices.scores.value(choices.offsets[i]),
                  choices.offsets[i + 1] - choices.offsets[i]);
        }
        std::copy_n(choices.scores.values, choices.scores.size(),
                    probabilities + first_output[begin]);
      });
}

void Context::relations(ConstDense states, const Indices& words, Parameters parameters,
                        float* probabilities, int threads, const Poll& poll) const {
  const Index count = shape_.n_relations;
  if (count == 0) return;
  std::vector<Scratch> scratches(threads);
  parallel_for(
      std::ssize(words), kWordsAtOnce, threads, poll, [&](int member, Index begin, Index end) {
        scratches[member].reset();
        Tape tape(parameters, scratches[member]);
        const Indices own(words.begin() + begin, words.begin() + end);
        const Node scores =
            tape.linear(heads_.features(tape, view(states, 0, states.rows()), own, 0), relations_);
        for (Index i = 0; i < scores.rows; ++i) softmax(scores.value(i), count);
        std::copy_n(scores.values, scores.size(), probabilities + begin * count);
      });
}

void Context::rank(ConstDense states, const Queries& queries, Parameters parameters, float* scores,
                   int threads, const Poll& poll) const {
  std::vector<Scratch> scratches(threads);
  parallel_for(std::ssize(queries.objects), kPhrasesAtOnce, threads, poll,
               [&](int member, Index begin, Index end) {
                 scratches[member].reset();
                 Tape tape(parameters, scratches[member]);
                 Queries own;
                 for (Index q = begin; q < end; ++q) append(own, queries, q, 0);
                 const Node found = rank(tape, view(states, 0, states.rows()), own, 0);
                 std::copy_n(found.values, found.size(), scores + queries.offsets[begin]);
               });
}

}  // namespace pparc
