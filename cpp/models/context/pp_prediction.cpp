#include "models/context/pp_prediction.hpp"

#include "models/context/sentence_encoder.hpp"
#include "models/loss.hpp"

namespace pparc {
namespace {

using Pointing = ContextArchitecture::PointerKind;

// The networks' states for a few sentences, and the mean of what they say. Words are numbered as
// in the batch.
class Ensemble {
 public:
  Ensemble(std::span<const TrainedNetwork> members, std::span<SentenceEncoder> encoders,
           const SentenceBatch& batch, Scratch& scratch)
      : members_(members), batch_(batch), scratch_(scratch), head_rows_(batch.words.size()) {
    for (size_t m = 0; m < members.size(); ++m) {
      Tape tape(members[m].parameters, scratch);
      states_.push_back(encoders[m](tape, batch));
    }
    head_keys_.resize(members.size());
  }

  // For each of the ascending `words`, a probability for each word of its sentence.
  Pointer::Scores point(Pointing kind, const Indices& words) {
    Indices offsets;
    const Node mean = average([&](Tape& tape, size_t m) {
      Node keys{};
      auto output = members_[m].network->pointer(kind).probabilities(
          tape, states_[m], batch_.starts, words, kind == Pointing::head ? head_keys_[m] : keys);
      offsets = std::move(output.offsets);
      return output.scores;
    });
    return {mean, std::move(offsets), {}};
  }

  // After this, `heads(word)` has the probabilities of these words' heads.
  void find_heads(Indices words) {
    std::ranges::sort(words);
    std::erase_if(words, [&](int32_t word) { return head_rows_[word] != nullptr; });
    if (words.empty()) return;
    const Pointer::Scores found = point(Pointing::head, words);
    for (size_t i = 0; i < words.size(); ++i) {
      head_rows_[words[i]] = found.scores.value(found.offsets[i]);
    }
  }
  const float* heads(int32_t word) const { return head_rows_[word]; }

  const float* rank(const PPCandidates& pps) {
    return average([&](Tape& tape, size_t m) {
             return members_[m].network->rank(tape, states_[m], pps, 0);
           })
        .values;
  }

 private:
  template <class Answer>
  Node average(Answer answer) {
    Node sum{};
    for (size_t m = 0; m < members_.size(); ++m) {
      Tape tape(members_[m].parameters, scratch_);
      const Node own = answer(tape, m);
      m == 0 ? void(sum = own) : simd::add(sum.values, own.values, own.size());
    }
    if (members_.size() > 1) sum.value() /= static_cast<float>(members_.size());
    return sum;
  }

  std::span<const TrainedNetwork> members_;
  const SentenceBatch& batch_;
  Scratch& scratch_;
  std::vector<Node> states_, head_keys_;
  std::vector<const float*> head_rows_;
};

// The place of a preposition's likeliest object, and its probability. The preposition's own place
// stands for having none. `heads`, if given, is a second opinion on which word it is.
std::pair<int32_t, float> best_object(std::span<float> probabilities, int32_t own,
                                      const float* heads) {
  const auto n = static_cast<int32_t>(probabilities.size());
  probabilities[own] = 0;
  if (heads) {
    const auto agreed = [&](int32_t i) {
      return i == own ? 0 : static_cast<double>(probabilities[i]) * heads[i] + 1e-300;
    };
    double total = 0, weight = 0;
    for (int32_t i = 0; i < n; ++i) total += probabilities[i], weight += agreed(i);
    const double factor = total / std::max(weight, 1e-300);
    for (int32_t i = 0; i < n; ++i) probabilities[i] = static_cast<float>(agreed(i) * factor);
  }
  const auto best = std::max_element(probabilities.rbegin(), probabilities.rend());
  return {static_cast<int32_t>(probabilities.rend() - best - 1), *best};
}

// Adds a PP to its sentence's. Of the words of "out of", which share an object, the surest is kept.
void keep_surest(PredictedPP pp, std::vector<PredictedPP>& found) {
  const auto rival = std::ranges::find(found, pp.object, &PredictedPP::object);
  if (rival != found.end()) {
    if (rival->probability >= pp.probability) return;
    found.erase(rival);
  }
  found.push_back(std::move(pp));
}

void offer_candidates(PredictedPP& pp, const CandidateRule& rule, int32_t start, int32_t end) {
  if (!rule.may_be_object[pp.object]) return;
  const bool is_stranded = (pp.object - pp.preposition) * rule.stranded_unless < 0;
  const int32_t far_end = is_stranded ? pp.preposition : pp.object;
  const int32_t first = std::min(pp.preposition, far_end), last = std::max(pp.preposition, far_end);
  for (int32_t word = std::max(first - rule.before, start);
       word < std::min(last + 1 + rule.after, end); ++word) {
    const bool is_outside = (word < first || word > last) && word != pp.object;
    if (is_outside && rule.may_be_head[word]) pp.candidates.push_back(word);
  }
}

// One batch's way through the networks. Its PPs have their words numbered as in the text.
struct BatchPrediction {
  // What takes a word of the batch's i-th sentence from its number in the text to that here.
  int32_t shift(size_t i) const { return batch.starts[i] - text.starts[sentences[i]]; }

  void find_objects() {
    Indices words, owners;
    for (size_t i = 0; i < sentences.size(); ++i) {
      auto word = std::ranges::lower_bound(config.prepositions, text.starts[sentences[i]]);
      for (; word != config.prepositions.end() && *word < text.starts[sentences[i] + 1]; ++word) {
        words.push_back(*word + shift(i));
        owners.push_back(static_cast<int32_t>(i));
      }
    }
    if (words.empty()) return;
    const bool consults_heads = config.knows_heads && config.attaches_objects;
    if (consults_heads) ensemble.find_heads(words);
    const auto [scores, offsets, features] = ensemble.point(Pointing::object, words);
    for (size_t w = 0; w < words.size(); ++w) {
      const int32_t s = sentences[owners[w]], own = words[w] - batch.starts[owners[w]];
      const auto [place, probability] =
          best_object({scores.value(offsets[w]), scores.value(offsets[w + 1])}, own,
                      consults_heads ? ensemble.heads(words[w]) : nullptr);
      if (!(probability >= config.least_probability)) continue;
      keep_surest({text.starts[s] + own, text.starts[s] + place, probability, {}, {}}, found[s]);
    }
  }

  void rank_candidates() {
    PPCandidates pps{{}, {}, {0}, {}};
    for (size_t i = 0; i < sentences.size(); ++i) {
      const int32_t s = sentences[i];
      for (PredictedPP& pp : found[s]) {
        offer_candidates(pp, config.rule, text.starts[s], text.starts[s + 1]);
      }
      std::erase_if(found[s], [](const PredictedPP& pp) { return pp.candidates.empty(); });
      for (const PredictedPP& pp : found[s]) {
        pps.append(pp.preposition, pp.object, pp.candidates, shift(i));
      }
    }
    if (pps.objects.empty()) return;
    const Indices& dependents = config.attaches_objects ? pps.objects : pps.prepositions;
    if (config.knows_heads) ensemble.find_heads(dependents);
    const float* score = ensemble.rank(pps);
    for (auto dependent = dependents.begin(); const int32_t s : sentences) {
      for (PredictedPP& pp : found[s]) {
        const float* heads = ensemble.heads(*dependent++);
        for (const int32_t candidate : pp.candidates) {
          pp.logits.push_back(*score++);
          if (config.knows_heads) pp.logits.push_back(std::log(heads[candidate - text.starts[s]]));
        }
      }
    }
  }

  const EncodedSentences& text;
  const PredictionConfig& config;
  Examples sentences;
  const SentenceBatch& batch;
  Ensemble& ensemble;
  std::vector<std::vector<PredictedPP>>& found;
};

}  // namespace

std::vector<std::vector<PredictedPP>> predict_pps(std::span<const TrainedNetwork> members,
                                                  const EncodedSentences& text,
                                                  const PredictionConfig& config, float* heads,
                                                  int threads, const Poll& poll) {
  const auto length = [&](Index s) { return Index{text.starts[s + 1] - text.starts[s]}; };
  Indices wanted;
  std::vector<Index> blocks{0};
  for (int32_t s = 0; s < text.n_sentences(); ++s) {
    const auto next = std::ranges::lower_bound(config.prepositions, text.starts[s]);
    const bool has_preposition = next != config.prepositions.end() && *next < text.starts[s + 1];
    if (length(s) > 0 && (heads || has_preposition)) wanted.push_back(s);
    blocks.push_back(blocks.back() + length(s) * length(s));
  }

  std::vector<std::vector<PredictedPP>> found(text.n_sentences());
  for_each_batch(members, text, std::move(wanted), threads, poll,
                 [&](Examples sentences, const SentenceBatch& batch,
                     std::span<SentenceEncoder> encoders, Scratch& scratch) {
                   Ensemble ensemble(members, encoders, batch, scratch);
                   if (heads) ensemble.find_heads(range(0, std::ssize(batch.words)));
                   for (size_t i = 0; heads && i < sentences.size(); ++i) {
                     const int32_t s = sentences[i];
                     std::copy_n(ensemble.heads(batch.starts[i]), length(s) * length(s),
                                 heads + blocks[s]);
                   }
                   BatchPrediction prediction{text, config, sentences, batch, ensemble, found};
                   prediction.find_objects();
                   prediction.rank_candidates();
                 });
  return found;
}

}  // namespace pparc
