// Runs the context network's BiLSTM over a text, a batch of sentences at a time.
#pragma once

#include <string>
#include <unordered_map>

#include "models/context/context_architecture.hpp"

namespace pparc {

// One thread's encoder. It caches what `encode_words` gives: that is a third of the network's work,
// and most words of a text have occurred before with the same tags.
class SentenceEncoder {
 public:
  SentenceEncoder(const ContextArchitecture& network, const EncodedSentences& text,
                  Index cached_words);

  // The words' states. A batch may not have more words than the cache.
  Node operator()(Tape& tape, const SentenceBatch& batch);

 private:
  Indices cached_rows(Tape& tape, const Indices& words);
  const std::string& key(Index word);

  const ContextArchitecture& network_;
  const EncodedSentences& text_;
  Scratch storage_;
  ContextArchitecture::WordEncodings cache_;
  std::unordered_map<std::string, int32_t> rows_;
  std::string key_;
};

}  // namespace pparc
