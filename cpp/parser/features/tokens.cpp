#include "parser/features/tokens.hpp"

namespace pparc::parser {
namespace {

// Atoms are summed in features, so one value must hash differently in each.
constexpr Hash as(Atom atom, Hash value) { return (value + 1) * (mix(atom + 1) | 1); }

constexpr Hash kRoot = mix(1), kNone = mix(2);

}  // namespace

void Tokens::assign(const HashedCorpus& corpus, int64_t sentence) {
  const auto forms = corpus.sentences.of(corpus.forms, sentence);
  const auto analyses = analyses_ = corpus.sentences.of(corpus.analyses, sentence);
  opinions_ = corpus.opinions_of(sentence);
  const int n = words();
  atoms_.resize(n + 2);
  for (int atom = 0; atom < kAtoms; ++atom) {
    atoms_[0][atom] = as(Atom(atom), kRoot);
    atoms_[n + 1][atom] = as(Atom(atom), kNone);
  }
  atoms_[0][Nothing] = atoms_[n + 1][Nothing];

  const auto inside = [n](int i) { return 0 <= i && i < n; };
  const auto word = [&](int i) { return inside(i) ? forms[i].word : kNone; };
  const auto tag = [&](int i) { return inside(i) ? analyses[i].tag : kNone; };
  const auto fine = [&](int i) { return inside(i) ? analyses[i].fine_tag : kNone; };
  for (int i = 0; i < n; ++i) {
    Atoms& atoms = atoms_[i + 1] = atoms_[n + 1];
    const auto set = [&](Atom atom, Hash value) { atoms[atom] = as(atom, value); };
    set(Word, word(i));
    set(Lemma, analyses[i].lemma);
    set(Shape, forms[i].shape);
    set(Suffix, forms[i].suffixes[2]);
    set(Cluster, forms[i].coarse_cluster);
    set(FineCluster, forms[i].fine_cluster);
    set(Tag, tag(i));
    set(Fine, combine(tag(i), fine(i)));
    set(Morphology, combine(tag(i), analyses[i].morphology));
    set(Function, combine(tag(i), analyses[i].function));
    set(PreviousWord, word(i - 1));
    set(PreviousTag, tag(i - 1));
    set(PreviousFine, combine(tag(i - 1), fine(i - 1)));
    set(SecondPreviousTag, tag(i - 2));
    set(NextWord, word(i + 1));
    set(NextTag, tag(i + 1));
    set(NextFine, combine(tag(i + 1), fine(i + 1)));
    set(SecondNextTag, tag(i + 2));
    if (!has_opinions()) continue;
    const Opinion& own = opinions_[i];
    set(OpinionTag, own.tag);
    set(OpinionRelation, own.relation);
    set(OpinionAbove, own.head > 0 ? opinion(own.head).relation : kRoot);
  }

  tags_.clear();
  tag_index_.assign(n + 1, kMostTags);
  counts_.assign(n + 1, {});
  for (int i = 0; i < n; ++i) {
    const size_t found = std::ranges::find(tags_, tag(i)) - tags_.begin();
    const size_t index = std::min(found, kMostTags - 1);
    if (index == tags_.size()) tags_.push_back(tag(i));
    tag_index_[i + 1] = static_cast<uint8_t>(index);
    PrefixCounts& counts = counts_[i + 1] = counts_[i];
    ++counts.tags[index];
    ++counts.kinds[static_cast<size_t>(analyses[i].kind)];
  }
}

void Tokens::describe(const Heads& heads) {
  dependents_.assign(heads);
  const int none = words() + 1;
  const auto tag = [&](int word) { return atoms_[word][Tag]; };
  for (int head = 0; head <= words(); ++head) {
    const std::vector<int>& dependents = dependents_[head];
    int first = none, last = none, marker = none;
    uint64_t tags = 0;
    for (size_t i = 0; i < dependents.size(); ++i) {
      const int word = dependents[i];
      const bool right = word > head;
      const int before = i > 0 && (dependents[i - 1] > head) == right ? dependents[i - 1] : none;
      const int after = i + 1 < dependents.size() && (dependents[i + 1] > head) == right
                            ? dependents[i + 1]
                            : none;
      atoms_[word][HeadTag] = as(HeadTag, tag(head) + right);
      atoms_[word][InnerTag] = as(InnerTag, atoms_[right ? before : after][Fine]);
      atoms_[word][OuterTag] = as(OuterTag, atoms_[right ? after : before][Fine]);

      const WordKind kind = analyses_[word - 1].kind;
      if (kind == WordKind::Punctuation) continue;
      if (right) last = word;
      if (!right && first == none) first = word;
      if (kind == WordKind::Marker && marker > head) marker = word;
      tags |= uint64_t{1} << (mix(tag(word) + right) >> 26);
    }
    if (head == 0) continue;
    const auto set = [&](Atom atom, Hash value) { atoms_[head][atom] = as(atom, value); };
    set(Marker, atoms_[marker][Word]);
    set(FirstTag, atoms_[first][Fine]);
    set(FirstWord, atoms_[first][Word]);
    set(LastTag, atoms_[last][Fine]);
    set(DependentTags, combine(mix(static_cast<Hash>(tags)), tags >> 32));
  }
}

// For each of the four features: unmarked on either word, equal, or different.
Hash Tokens::agreement(int first, int second) const {
  const auto marks = [&](int i) { return 1 <= i && i <= words() ? analyses_[i - 1].agreement : 0; };
  int code = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const uint8_t a = marks(first) >> shift, b = marks(second) >> shift;
    code = code * 3 + (a != 0 && b != 0) * (1 + (a != b));
  }
  return code * 2 + (first < second);
}

// How two words are related in the stacked model's tree: how many steps, up to two, lead from each
// to their nearest common ancestor. A scheme that differs from the model's is learnt from this.
Hash Tokens::kinship(int head, int dependent) const {
  constexpr int kSteps = 3;
  const auto above = [&](int word) { return word > 0 ? opinion(word).head : -1; };
  const int right = head < dependent;
  for (int up = 0, from = dependent; up < kSteps && from >= 0; ++up, from = above(from)) {
    for (int down = 0, to = head; down < kSteps && to >= 0; ++down, to = above(to)) {
      if (from == to) return (up * kSteps + down) * 2 + right;
    }
  }
  return right;
}

Links Tokens::links(int head, int dependent) const {
  const int right = head < dependent;
  const PrefixCounts& low = counts_[std::min(head, dependent)];
  const PrefixCounts& high = counts_[std::max(head, dependent) - 1];
  const auto kind = [&](WordKind which, int most) {
    const auto index = static_cast<size_t>(which);
    return std::min(high.kinds[index] - low.kinds[index], most);
  };
  const auto like = [&](int word, int most) {
    return std::min(high.tags[tag_index_[word]] - low.tags[tag_index_[word]], most);
  };
  const auto link = [&](int value) { return value * 2 + right; };
  Links links{};
  links[Direction] = link(0);
  links[Distance] = link(distance_bin(head, dependent));
  links[Gap] = link((kind(WordKind::Verb, 2) * 3 + kind(WordKind::Punctuation, 2)) * 2 +
                    kind(WordKind::Conjunction, 1));
  links[SameTags] = link(like(head, 3) * 3 + like(dependent, 2));
  links[Nominals] = link(kind(WordKind::Marker, 3) * 4 + kind(WordKind::Noun, 3));
  return links;
}

}  // namespace pparc::parser
