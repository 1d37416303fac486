// The rest of the fact that a PP belongs to, read off a UD tree. Arguments are shared through
// coordination, control and relative clauses, as in enhanced UD (Schuster and Manning 2016).
// Negation, voice and relative pronouns are told by words in English, and elsewhere by features.
#pragma once

#include <optional>
#include <span>

#include "runtime/decoder/tree.hpp"
#include "runtime/rows/word_columns.hpp"

namespace pparc::runtime {

// Words are positions, and 0 is none. Only a PP under a predicate has the first four.
struct Fact {
  int subject = 0, direct_object = 0;
  std::optional<bool> is_negated, is_passive;  // unless the language does not mark them
  std::vector<int> conjuncts;                  // further objects, of which the same is said
};

class Clauses {
 public:
  Clauses(const Tree& tree, const WordColumns& words)
      : tree_(tree), words_(words), is_english_(words.language == "en") {}

  // For a PP that is itself the predicate, `head` is its object.
  Fact fact(int head, int object) const;

 private:
  bool is_predicate(int word) const;
  bool is_passive(int predicate) const;

  int subject(int predicate) const;
  int own_subject(int predicate) const;
  int direct_object(int predicate) const;
  int object_gap(int verb) const;
  int referent(int word) const;
  bool is_relative_pronoun(int word) const;

  bool is_negated(int predicate) const;
  bool is_negated_by_governor(int complement) const;
  bool is_negative_argument(int word) const;
  bool is_negative_pronoun(int word) const;
  bool has_negator(int word) const;
  bool is_negator(int word) const;
  bool is_restrictive_ne(int word) const;
  bool is_excluded(int object) const;

  bool is_further_object(int word, int object) const;
  int coordinator(int conjunct) const;

  // The last dependent with one of these relations that passes the test, or 0.
  int find_child(int head, std::initializer_list<Deprel> bases, auto test) const;
  int child(int head, std::initializer_list<Deprel> bases) const;
  bool has_subtype(int word, std::string_view subtype) const;

  // Whether a word outside English has a value such as "Rel" for a prefix such as "PronType=".
  bool has_feature(int word, std::string_view prefix, std::string_view value) const;

  // Whether there is such a word, and it is one of these, with or without ASCII's capitals.
  bool is_one_of(int word, std::span<const std::string_view> forms) const;

  // The same, but false outside English.
  bool spells(int word, std::span<const std::string_view> forms) const;
  bool spells(int word, std::string_view form) const;

  const Tree& tree_;
  const WordColumns& words_;
  bool is_english_;
};

}  // namespace pparc::runtime
