// Which words a token holds.
//
// A perceptron chooses among the analyses that training saw for the form: French "des" is an
// article, or "de les". For a new form, it chooses among the clitics that training saw on many
// stems, as in Portuguese "disse-lhe".
#pragma once

#include "text/learnt/token_cutter.hpp"

namespace pparc::text {

using Words = std::vector<std::u32string>;  // empty if a token stays whole

// The letters around a stem, and the words that they stand for.
struct Clitics {
  std::u32string prefix, suffix;
  Words before, after;
};

struct GoldToken {
  std::u32string form;
  Words words;    // folded
  bool is_novel;  // Its form occurs only here, so it stands in for forms that training never saw.
};

class TokenSplitter {
 public:
  using Analyses = std::unordered_map<std::u32string, std::vector<Words>>;  // by folded form

  // `vocabulary` counts folded words. It is needed only if there are clitics.
  TokenSplitter(HashedTable weights, Analyses analyses, std::vector<Clitics> clitics,
                HashedTable vocabulary, Folding folding);

  // Gives words to the tokens of a sentence. `letters`, if not null, cuts forms that are new.
  void split(Text prose, std::span<Token> sentence, const WordBoundaries* letters) const;

  // The weights for these analyses and clitics.
  HashedTable learn(std::span<const std::vector<GoldToken>> sentences,
                    const TrainingSettings& settings) const;

 private:
  struct Option {
    Words words;
    Features features;
  };

  // A token, and the forms around it. Those outside the sentence are empty.
  struct Window {
    Text earlier, left, own, right;
  };

  std::vector<Option> options_seen(const Window& window, const std::u32string& form,
                                   const std::vector<Words>& analyses) const;
  // Empty if no clitics fit. The words of `unseen` are counted once less in the vocabulary.
  std::vector<Option> options_of_clitics(const Window& window, const std::u32string& form,
                                         const Words& unseen = {}) const;
  std::array<Key, 10> context(const Window& window) const;
  Words as_written(Text token, const std::u32string& form, Words words) const;

  HashedTable weights_;
  Analyses analyses_;
  std::vector<Clitics> clitics_;
  HashedTable vocabulary_;
  Folding folding_;
};

}  // namespace pparc::text
