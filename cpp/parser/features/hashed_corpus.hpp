// Sentences as the core sees them: rows of hashes, a row for each word.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "parser/features/hash.hpp"

namespace pparc::parser {

// What a word's form says about it.
struct Form {
  Hash word;  // in lower case
  Hash shape;
  Hash prefixes[3];
  Hash suffixes[4];
  Hash coarse_cluster;
  Hash fine_cluster;
};

// All but the clusters, from a word in UTF-8 and the same word in lower case.
Form hash_form(std::string_view word, std::string_view lower);

// The little that features assume about a tag set.
enum class WordKind : uint32_t { Other, Verb, Punctuation, Conjunction, Marker, Noun };
constexpr uint32_t kKinds = 6;

// What a tagger or a treebank says about a word.
struct Analysis {
  Hash lemma;
  Hash tag;
  Hash fine_tag;
  Hash morphology;
  Hash function;       // the features that bear on a word's own role, such as case and verb form
  uint32_t agreement;  // a byte each for case, number, gender and person; 0 where unmarked
  WordKind kind;
};

// What the model on which the parser is stacked says about a word, in that model's own scheme.
struct Opinion {
  int32_t head;   // -1 in a sentence for which the opinions are hidden
  int32_t label;  // the parser's label that is named as the relation is, or -1
  Hash relation;
  Hash tag;
};

// Divides anything kept per word, or per hook row, among sentences.
struct SentenceOffsets {
  std::span<const int32_t> starts;

  int64_t count() const { return std::ssize(starts) - 1; }
  int length(int64_t sentence) const { return starts[sentence + 1] - starts[sentence]; }

  // Which of `folds` equal stretches holds the sentence.
  int fold(int64_t sentence, int64_t folds) const {
    return static_cast<int>(sentence * folds / count());
  }

  template <class T>
  std::span<T> of(std::span<T> all, int64_t sentence) const {
    return all.subspan(starts[sentence], length(sentence));
  }
};

// A binary feature that a hook fires on one arc.
struct HookRow {
  int32_t dependent, head, feature;

  auto operator<=>(const HookRow&) const = default;
};

struct HashedCorpus {
  // Empty if the parser is not stacked, or if they are hidden.
  std::span<const Opinion> opinions_of(int64_t sentence) const {
    const auto own = opinions.empty() ? opinions : sentences.of(opinions, sentence);
    return own.empty() || own[0].head < 0 ? own.first(0) : own;
  }

  SentenceOffsets sentences;
  std::span<const Form> forms;
  std::span<const Analysis> analyses;
  SentenceOffsets hook_offsets;
  std::span<const HookRow> hook_rows;
  std::span<const Opinion> opinions;
};

}  // namespace pparc::parser
