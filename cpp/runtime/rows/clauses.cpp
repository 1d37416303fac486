#include "runtime/rows/clauses.hpp"

#include <algorithm>

#include "runtime/morphology/features.hpp"
#include "runtime/rows/cues.hpp"

namespace pparc::runtime {

int Clauses::find_child(int head, std::initializer_list<Deprel> bases, auto test) const {
  for (int word = head ? tree_.size() : 0; word > 0; --word) {
    if (tree_[word].head == head && is_among(tree_[word].base(), bases) && test(word)) return word;
  }
  return 0;
}

int Clauses::child(int head, std::initializer_list<Deprel> bases) const {
  return find_child(head, bases, [](int) { return true; });
}

bool Clauses::has_subtype(int word, std::string_view subtype) const {
  return tree_[word].relation->name.ends_with(subtype);
}

bool Clauses::has_feature(int word, std::string_view prefix, std::string_view value) const {
  if (is_english_ || word == 0) return false;
  const std::string features = words_.features(word);
  return feature_value(features, prefix).find(value) != std::string_view::npos;  // as in "Int,Rel"
}

bool Clauses::is_one_of(int word, std::span<const std::string_view> forms) const {
  if (word < 1 || word > tree_.size()) return false;
  const std::string_view own = words_.form(word);
  const auto lowered = [](char c) { return 'A' <= c && c <= 'Z' ? char(c - 'A' + 'a') : c; };
  return std::ranges::any_of(
      forms, [&](std::string_view form) { return std::ranges::equal(own, form, {}, lowered); });
}

bool Clauses::spells(int word, std::span<const std::string_view> forms) const {
  return is_english_ && is_one_of(word, forms);
}

bool Clauses::spells(int word, std::string_view form) const {
  return spells(word, std::span(&form, 1));
}

Fact Clauses::fact(int head, int object) const {
  Fact found;
  bool is_denied = is_excluded(object);
  if (is_predicate(head)) {
    found.subject = subject(head);
    found.direct_object = direct_object(head);
    if (is_english_ || words_.marks_negation) {
      found.is_negated = is_denied = is_denied || is_negated(head);
    }
    if (is_english_ || words_.marks_passive) found.is_passive = is_passive(head);
  }
  for (int word = object + 1; word <= tree_.size(); ++word) {
    if (!is_further_object(word, object)) continue;
    // "not in Paris but in Rome", "in Paris but not in Rome"
    const bool contrasts =
        is_denied ? is_one_of(coordinator(word), cues::kContrastives) : is_excluded(word);
    if (!contrasts) found.conjuncts.push_back(word);
  }
  return found;
}

bool Clauses::is_predicate(int word) const {
  using enum Deprel;
  const TreeWord& own = tree_[word];
  if (is_among(own.word_class, {WordClass::verb, WordClass::auxiliary})) return true;
  if (own.base() == xcomp || child(word, {cop, nsubj, csubj})) return true;
  // A noun that is joined to a verb is a fragment, and shares nothing with it.
  const TreeWord& first = tree_[own.head];
  const bool is_fragment = first.word_class == WordClass::verb && first.base() != xcomp;
  return own.base() == conj && !is_fragment && is_predicate(own.head);
}

bool Clauses::is_passive(int predicate) const {
  using enum Deprel;
  const auto shows_it = [&](int w) { return has_subtype(w, ":pass") || has_subtype(w, ":agent"); };
  if (find_child(predicate, {aux, nsubj, csubj, obl, expl}, shows_it)) return true;
  if (has_feature(predicate, "Voice=", "Pass")) return true;
  const bool is_participle = is_english_ ? words_.fine_tag(predicate) == "VBN"
                                         : has_feature(predicate, "VerbForm=", "Part");
  if (!is_participle || child(predicate, {aux, nsubj})) return false;
  // A participle shares the auxiliary of "has come and gone". A bare past one is passive.
  const int first = tree_[predicate].base() == conj ? tree_[predicate].head : 0;
  if (child(first, {aux})) return is_passive(first);
  return is_english_ || (has_feature(predicate, "Tense=", "Past") &&
                         feature_value(words_.features(predicate), "Voice=").empty());
}

int Clauses::subject(int predicate) const {
  using enum Deprel;
  if (const int own = own_subject(predicate)) return referent(own);
  const int head = tree_[predicate].head;
  switch (tree_[predicate].base()) {
    case conj:
      return subject(head);
    case xcomp: {
      const int object = child(head, {obj});
      const int controller = object ? object : child(head, {iobj});
      return controller && !spells(head, cues::kPromising) ? referent(controller) : subject(head);
    }
    case acl: {  // "what happened"
      const bool has_gap = has_subtype(predicate, ":relcl") && !child(predicate, {mark, expl});
      return has_gap && is_english_ ? head : 0;
    }
    default:
      return 0;
  }
}

// In "The plan is to go", the plan does not go.
int Clauses::own_subject(int predicate) const {
  return find_child(predicate, {Deprel::nsubj, Deprel::csubj},
                    [&](int word) { return !has_subtype(word, ":outer"); });
}

int Clauses::direct_object(int predicate) const {
  if (const int own = child(predicate, {Deprel::obj})) return referent(own);
  if (tree_[predicate].base() == Deprel::conj) {  // "bought and sold shares"
    const int shared = child(tree_[predicate].head, {Deprel::obj});
    return shared > predicate ? shared : 0;
  }
  return is_english_ ? object_gap(predicate) : 0;
}

// The noun of "the book she wrote", where no relative word or stranded preposition takes the gap.
int Clauses::object_gap(int verb) const {
  using enum Deprel;
  if (tree_[verb].word_class != WordClass::verb) return 0;
  int clause = verb;
  while (tree_[clause].base() == xcomp) clause = tree_[clause].head;
  if (tree_[clause].relation->name != "acl:relcl") return 0;
  const int noun = tree_[clause].head, subject = own_subject(clause);
  if (!subject || child(verb, {xcomp, ccomp}) || is_passive(verb)) return 0;
  if (spells(noun, cues::kAdverbials)) return 0;
  for (int word = noun + 1; word <= subject; ++word) {
    if (spells(word, cues::kAdverbials) || spells(word, cues::kRelativePronouns)) return 0;
  }
  const auto is_stranded = [&](int w) { return tree_[w].word_class == WordClass::adposition; };
  return find_child(verb, {obl}, is_stranded) ? 0 : noun;
}

// The antecedent of a relative pronoun; any other word stands for itself.
int Clauses::referent(int word) const {
  using enum Deprel;
  int clause = tree_[word].head;
  if (word > clause || !is_relative_pronoun(word)) return word;
  for (; is_among(tree_[clause].base(), {conj, xcomp, ccomp}); clause = tree_[clause].head) {
    // "the man who said that was wrong"
    if (tree_[clause].base() != conj && word > tree_[clause].head) return word;
  }
  // Where a feature marks the pronoun, a treebank may do without the subtype.
  const bool is_relative =
      has_subtype(clause, ":relcl") || (!is_english_ && tree_[clause].base() == acl);
  return is_relative ? tree_[clause].head : word;
}

bool Clauses::is_relative_pronoun(int word) const {
  return spells(word, cues::kRelativePronouns) || has_feature(word, "PronType=", "Rel");
}

bool Clauses::is_negated(int predicate) const {
  using enum Deprel;
  const int head = tree_[predicate].head, subject = own_subject(predicate);
  // Within a clause, two negatives do not cancel: "didn't see nothing".
  const auto is_negative = [&](int verb) {
    return has_negator(verb) || has_feature(verb, "Polarity=", "Neg");
  };
  const bool is_own = is_negative(predicate) || is_negative_pronoun(predicate) ||
                      find_child(predicate, {aux, cop}, is_negative) ||
                      is_negative_argument(subject) ||
                      is_negative_argument(child(predicate, {obj}));
  if (tree_[predicate].base() == xcomp) return is_own != is_negated_by_governor(predicate);
  if (is_own || subject || tree_[predicate].base() != conj) return is_own;

  // "did not eat or sleep" denies both; "did not eat and went home" only the first.
  const int joint = coordinator(predicate);
  if ((spells(joint, "or") || spells(joint, "nor")) && !child(predicate, {aux, cop})) {
    return is_negated(head);
  }
  if (tree_[head].base() == xcomp) {
    return !is_one_of(joint, cues::kContrastives) && is_negated_by_governor(head);
  }
  return is_negative_argument(own_subject(head));
}

// "did not try to go" and "failed to go", but not "did not fail to go".
bool Clauses::is_negated_by_governor(int complement) const {
  const int governor = tree_[complement].head;
  if (spells(governor, cues::kPresupposing)) return false;
  return is_negated(governor) != spells(governor, cues::kFailing);
}

// "nobody", "no train", "neither Ann nor Bob"
bool Clauses::is_negative_argument(int word) const {
  if (tree_[word].word_class == WordClass::verb) return false;
  return is_negative_pronoun(word) || has_negator(word);
}

bool Clauses::is_negative_pronoun(int word) const {
  return spells(word, cues::kNegativePronouns) || has_feature(word, "PronType=", "Neg");
}

bool Clauses::has_negator(int word) const {
  using enum Deprel;
  return find_child(word, {advmod, det, cc, mark}, [&](int w) { return is_negator(w); }) != 0;
}

bool Clauses::is_negator(int word) const {
  using enum Deprel;
  if (spells(word, "instead") || spells(word, "rather")) {
    return is_among(tree_[word].base(), {cc, mark});
  }
  if (spells(word, "longer") || spells(word, "more")) {
    return spells(word - 1, "no") && !spells(word + 1, "than");
  }
  const bool is_negative = is_english_ ? spells(word, cues::kNegators)
                                       : has_subtype(word, ":neg") ||
                                             has_feature(word, "Polarity=", "Neg") ||
                                             is_negative_pronoun(word);
  return is_negative && !is_one_of(word + 1, cues::kExclusives) && !is_restrictive_ne(word);
}

// The "ne" of "il ne vit qu'à Paris", and of "il ne vit pas seulement à Paris".
bool Clauses::is_restrictive_ne(int word) const {
  if (words_.language != "fr" || !is_one_of(word, cues::kNe)) return false;
  const int verb = tree_[word].head;
  for (int later = word + 1; later <= tree_.size(); ++later) {
    const int head = tree_[later].head;
    if (tree_[later].base() != Deprel::advmod || (head != verb && tree_[head].head != verb))
      continue;
    if (is_one_of(later, cues::kQue)) return true;
    if (has_feature(later, "Polarity=", "Neg")) return is_one_of(later + 1, cues::kExclusives);
  }
  return false;
}

// "not in Paris" and "in neither city", but not "with no money" or "for not quite a year".
bool Clauses::is_excluded(int object) const {
  using enum Deprel;
  const int preposition = child(object, {case_});
  const auto excludes = [&](int word) {
    if (preposition && word > preposition) return spells(word, "neither");
    if (!is_english_ && (word > object || tree_[word].base() == det)) return false;
    return is_negator(word) && !spells(word, "no");
  };
  return find_child(object, {advmod, det, cc}, excludes) != 0;
}

bool Clauses::is_further_object(int word, int object) const {
  using enum WordClass;
  const TreeWord& own = tree_[word];
  if (own.head != object || own.base() != Deprel::conj) return false;
  if (child(word, {Deprel::cop, Deprel::nsubj})) return false;
  return own.word_class == tree_[object].word_class || child(word, {Deprel::case_}) ||
         is_among(own.word_class, {noun, pronoun, number, symbol});
}

// In a list, the conjunction that comes next.
int Clauses::coordinator(int conjunct) const {
  for (int word = conjunct; word <= tree_.size(); ++word) {
    if (tree_[word].head != tree_[conjunct].head || tree_[word].base() != Deprel::conj) continue;
    if (const int found = child(word, {Deprel::cc})) return found;
  }
  return 0;
}

}  // namespace pparc::runtime
