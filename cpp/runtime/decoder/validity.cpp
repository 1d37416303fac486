#include "runtime/decoder/validity.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace pparc::runtime {
namespace {

Upos external_tag(const TreeWord& word) {
  return word.features.external_tag == Upos::none ? word.tag : word.features.external_tag;
}

// A function word may be negated, and a possessive determiner modified like a noun.
bool is_excused(const TreeWord& word, const TreeWord& head) {
  using enum Deprel;
  if (word.base() == advmod && is_among(word.tag, {Upos::adv, Upos::part})) {
    return word.features.is_negation && head.base() != punct;
  }
  return head.base() == det && head.features.is_possessive &&
         is_among(word.base(), {acl, appos, nmod});
}

bool is_plain_nominal(const Tree& tree, int word) {
  using enum Deprel;
  return is_among(tree[word].tag, {Upos::noun, Upos::pron, Upos::propn}) &&
         is_among(tree[word].base(), {dislocated, expl, iobj, nmod, nsubj, obj, obl, vocative}) &&
         !tree.child(word, cop) && !tree.child(word, csubj) && !tree.child(word, nsubj);
}

// Whether the word is marked as the next part of one that was wrongly split by a space.
bool continues_its_head(const Tree& tree, int position) {
  const TreeWord &word = tree[position], &before = tree[position - 1];
  const bool follows =
      word.head == position - 1 || (before.head == word.head && before.relation == word.relation);
  return follows && tree[word.head].features.is_typo && word.features.may_continue_typo &&
         !word.features.is_typo && word.features.external_tag == Upos::none;
}

// Whether the head dominates every word between the two. Only arcs that leave the span can fail.
bool is_projective(const Tree& tree, int word) {
  const int head = tree[word].head, first = std::min(head, word), last = std::max(head, word);
  for (int between = first + 1; between < last; ++between) {
    const int above = tree[between].head;
    if ((above < first || above > last) && !tree.dominates(head, between)) return false;
  }
  return true;
}

// Whether the mark's arc crosses another, whose head does not dominate the mark.
bool causes_gap(const Tree& tree, int mark, const std::vector<int>& nonprojective) {
  const int above = tree[mark].head;
  return std::ranges::any_of(nonprojective, [&](int word) {
    const int head = tree[word].head, start = std::min(head, word), end = std::max(head, word);
    return start < mark && mark < end && (above < mark ? above < start : end < above) &&
           !tree.dominates(head, mark);
  });
}

// The heads of the phrases beside a mark, the most suitable first.
std::vector<int> hosts_for(const Tree& tree, int mark, int phrase) {
  // For each ancestor of the mark's old head, the number of arcs between the two.
  std::vector<int> below_old(tree.size() + 1, -1);
  for (int word = tree[mark].head, steps = 0; below_old[word] < 0; word = tree[word].head) {
    below_old[word] = steps++;
  }
  std::vector<std::tuple<bool, bool, int, int>> ranked;
  for (const int neighbour : {mark - 1, mark + 1}) {
    for (int host = neighbour; 0 < host && host <= tree.size(); host = tree[host].head) {
      if (!suits_head(Deprel::punct, tree[host].base()) || tree.dominates(mark, host)) continue;
      int common = host, distance = 0;
      for (; below_old[common] < 0; common = tree[common].head) ++distance;
      ranked.emplace_back(host != phrase, !suits_head(Deprel::dep, tree[host].base()),
                          distance + below_old[common], host);
    }
  }
  std::ranges::sort(ranked);
  std::vector<int> hosts;
  for (const auto& [is_other, is_leaf, distance, host] : ranked) hosts.push_back(host);
  return hosts;
}

}  // namespace

std::string rule_name(const Violation& violation, const Tree& tree) {
  const TreeWord& word = tree[violation.word];
  switch (violation.rule) {
      // clang-format off
    case Rule::root: return word.head == 0 ? "0-is-not-root" : "root-is-not-0";
    case Rule::tag: return "rel-upos-" + word.relation->stem;
    case Rule::direction: return "right-to-left-" + word.relation->stem;
    case Rule::fixed_name: return "rel-upos-fixed";
    case Rule::goeswith: return "goeswith";
    case Rule::leaf: return "leaf-" + tree[word.head].relation->stem;
    case Rule::oblique: return "obl-should-be-nmod";
    case Rule::one_argument:
      return word.base() == Deprel::obj ? "too-many-objects" : "too-many-subjects";
    case Rule::crossing_punctuation: return "punct-is-nonproj";
    case Rule::punctuation_in_gap: return "punct-causes-nonproj";
      // clang-format on
  }
  return "";
}

bool is_universal(std::span<const Relation> relations) {
  const auto is_telling = [](auto& r) { return !is_among(r.base, {Deprel::root, Deprel::dep}); };
  return std::ranges::count(relations, Deprel::none, &Relation::base) == 0 &&
         std::ranges::any_of(relations, is_telling);
}

bool suits_tag(Deprel relation, Upos tag) {
  using enum Upos;
  if (tag == punct) return is_among(relation, {Deprel::punct, Deprel::root});
  if (tag == none) return true;
  switch (relation) {
      // clang-format off
    case Deprel::advmod: return is_among(tag, {adj, adv, cconj, det, part, sym});
    case Deprel::aux: return tag == aux;
    case Deprel::case_: return !is_among(tag, {adj, aux, det, num, pron, propn});
    case Deprel::cc: return is_among(tag, {adp, adv, cconj, part, sconj, sym, x});
    case Deprel::cop: return is_among(tag, {aux, det, pron, sym});
    case Deprel::det: return is_among(tag, {det, pron});
    case Deprel::expl: return is_among(tag, {det, part, pron});
    case Deprel::fixed: return tag != propn;
    case Deprel::goeswith: return tag == x;
    case Deprel::mark: return is_among(tag, {adp, adv, cconj, part, sconj, sym, verb, x});
    case Deprel::nummod: return is_among(tag, {noun, num, sym});
    case Deprel::punct: return false;
    default: return true;
      // clang-format on
  }
}

bool suits_head(Deprel relation, Deprel of_head) {
  using enum Deprel;
  const auto is_usual_or = [=](std::initializer_list<Deprel> others) {
    return is_among(relation, {conj, goeswith, punct, reparandum}) || is_among(relation, others);
  };
  switch (of_head) {
      // clang-format off
    case aux: case cop: return is_usual_or({cc, fixed});
    case case_: case clf: case mark: return is_usual_or({advmod, cc, fixed, obl});
    case det: return is_usual_or({advmod, case_, cc, clf, compound, det, discourse, fixed, flat,
                                  obl, parataxis});
    case cc: return is_usual_or({fixed});
    case fixed: return is_usual_or({});
    case goeswith: return false;
    case punct: return relation == punct;
    default: return true;
      // clang-format on
  }
}

void find_violations(const Tree& tree, const std::function<bool(const Violation&)>& visit) {
  using enum Deprel;
  std::vector<std::array<int, 2>> arguments(tree.size() + 1);  // each word's subject and object
  for (int position = 1; position <= tree.size(); ++position) {
    const TreeWord &word = tree[position], &head = tree[word.head];
    const Deprel base = word.base();
    const auto stops_at = [&](Rule rule, bool is_broken, int other = 0) {
      return is_broken && visit({rule, position, other});
    };
    const bool follows_head = is_among(base, {appos, conj, fixed, flat, goeswith});
    if (stops_at(Rule::root, (base == root) != (word.head == 0)) ||
        stops_at(Rule::tag, !suits_tag(base, external_tag(word))) ||
        stops_at(Rule::direction, follows_head && word.head > position) ||
        stops_at(Rule::fixed_name, base == fixed && external_tag(head) == Upos::propn) ||
        stops_at(Rule::goeswith, base == goeswith && !continues_its_head(tree, position)) ||
        stops_at(Rule::leaf, !suits_head(base, head.base()) && !is_excused(word, head),
                 word.head) ||
        stops_at(Rule::oblique, base == obl && is_plain_nominal(tree, word.head), word.head)) {
      return;
    }
    if (is_among(base, {nsubj, csubj, obj}) && !word.relation->name.ends_with("subj:outer")) {
      int& first = arguments[word.head][base == obj];
      if (first != 0 && visit({Rule::one_argument, first, position})) return;
      if (first == 0) first = position;
    }
  }
}

std::vector<int> nonprojective_words(const Tree& tree) {
  std::vector<int> found;
  for (int word = 1; word <= tree.size(); ++word) {
    if (!is_projective(tree, word)) found.push_back(word);
  }
  return found;
}

std::vector<Violation> punctuation_violations(const Tree& tree) {
  const std::vector<int> crossing = nonprojective_words(tree);
  std::vector<Violation> found;
  for (int word = 1; !crossing.empty() && word <= tree.size(); ++word) {
    if (tree[word].base() != Deprel::punct) continue;
    if (std::ranges::binary_search(crossing, word)) {
      found.push_back({Rule::crossing_punctuation, word});
    }
    if (causes_gap(tree, word, crossing)) found.push_back({Rule::punctuation_in_gap, word});
  }
  return found;
}

void reattach_punctuation(Tree& tree, int phrase) {
  int mark = 0;
  for (const Violation& violation : punctuation_violations(tree)) {
    if (violation.word == mark) continue;  // A mark may break both rules.
    mark = violation.word;
    if (tree[mark].is_pinned) continue;
    const int old = tree[mark].head;
    std::vector<int> others = nonprojective_words(tree);
    std::erase(others, mark);
    for (const int host : hosts_for(tree, mark, phrase)) {
      tree[mark].head = host;
      if (is_projective(tree, mark) && !causes_gap(tree, mark, others)) break;
      tree[mark].head = old;
    }
  }
}

}  // namespace pparc::runtime
