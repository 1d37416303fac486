// A tagged dependency tree. Positions count from 1; position 0 is the root, and is its own head.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace pparc::runtime {

// The coarse classes that all tag sets share. pparc/corpus/tags.py gives each tag its class.
enum class WordClass : uint8_t {
  // clang-format off
  other, noun, verb, adjective, adverb, pronoun, number, adposition, determiner, auxiliary,
  conjunction, particle, symbol, punctuation,
  // clang-format on
};

// Universal Dependencies' tags and relations. `none` is for those of any other scheme.
enum class Upos : uint8_t {
  // clang-format off
  none, adj, adp, adv, aux, cconj, det, intj, noun, num, part, pron, propn, punct, sconj, sym, verb,
  x,
  // clang-format on
};

inline constexpr size_t kUposCount = static_cast<size_t>(Upos::x) + 1;

enum class Deprel : uint8_t {
  // clang-format off
  none, acl, advcl, advmod, amod, appos, aux, case_, cc, ccomp, clf, compound, conj, cop, csubj,
  dep, det, discourse, dislocated, expl, fixed, flat, goeswith, iobj, list, mark, nmod, nsubj,
  nummod, obj, obl, orphan, parataxis, punct, reparandum, root, vocative, xcomp,
  // clang-format on
};

inline constexpr size_t kDeprelCount = static_cast<size_t>(Deprel::xcomp) + 1;

Upos upos_named(std::string_view tag);
std::string_view name_of(Upos tag);
std::string_view name_of(Deprel relation);

template <class Enum>
constexpr bool is_among(Enum value, std::initializer_list<Enum> options) {
  for (const Enum option : options) {
    if (option == value) return true;
  }
  return false;
}

struct Relation {
  explicit Relation(std::string_view name);

  // The relation of a word that has none.
  static const Relation& blank();

  std::string name;
  std::string stem;  // the name in lower case, without its subtype
  Deprel base;
  bool attaches_pp;  // whether UD attaches the object of a PP with it
  bool is_root;      // whether it marks the root, in UD or in another scheme
};

// Which word of a PP depends on its head, and on which side of its object an adposition stands.
struct Convention {
  bool attaches_objects = true;  // as in UD
  bool is_prepositional = true;
};

// What the rules of UD ask of a word's morphological features, lemma and spacing.
struct ValidatedFeatures {
  Upos external_tag = Upos::none;  // ExtPos: the tag of a whole fixed expression
  bool is_negation = false, is_possessive = false, is_typo = false;
  bool may_continue_typo = true;  // It has no features or lemma, and follows a space.
};

struct TreeWord {
  Deprel base() const { return relation->base; }

  // The possessive "'s" and a dash are `case` words too, but they are not prepositions.
  bool is_preposition() const {
    using enum WordClass;
    return base() == Deprel::case_ && !is_among(word_class, {particle, symbol, punctuation});
  }

  WordClass word_class = WordClass::other;
  Upos tag = Upos::none;
  ValidatedFeatures features;
  int head = 0;
  bool is_pinned = false;  // Its head was given, and must stay.
  const Relation* relation = &Relation::blank();
};

class Tree {
 public:
  Tree() : Tree(0) {}
  explicit Tree(int size) : words_(size + 1) {}

  int size() const { return static_cast<int>(words_.size()) - 1; }
  TreeWord& operator[](int position) { return words_[position]; }
  const TreeWord& operator[](int position) const { return words_[position]; }

  // The last of a word's dependents with this relation, or 0.
  int child(int head, Deprel base) const {
    int word = size();
    while (word > 0 && (words_[word].head != head || words_[word].base() != base)) --word;
    return word;
  }

  // Whether `word` is `ancestor` or stands below it.
  bool dominates(int ancestor, int word) const {
    while (word != 0 && word != ancestor) word = words_[word].head;
    return word == ancestor;
  }

  bool has_features = false;  // If false, labelling adds the features that relations demand.

 private:
  std::vector<TreeWord> words_;
};

}  // namespace pparc::runtime
