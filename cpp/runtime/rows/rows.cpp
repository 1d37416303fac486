#include "runtime/rows/rows.hpp"

#include "runtime/rows/chunks.hpp"
#include "text/pp_words.hpp"

namespace pparc::runtime {
namespace {

constexpr double kLeastAlternative = 0.001;

// Their dictionaries join a verb to its particle, as in "anrufen". Others have "give up".
constexpr std::string_view kPrefixingLanguages[] = {"af", "de", "fy", "gsw",
                                                    "hu", "lb", "nl", "yi"};

// Of equals, the later word comes first, as in `PP::best`.
std::vector<Candidate> ranked_candidates(const PP& pp) {
  std::vector<Candidate> ranked;
  ranked.reserve(pp.candidates.size());
  for (const Candidate& next : pp.candidates) {
    const auto is_no_better = [&](auto& other) { return other.probability <= next.probability; };
    ranked.insert(std::ranges::find_if(ranked, is_no_better), next);
  }
  while (ranked.size() > 2 && ranked.back().probability < kLeastAlternative) ranked.pop_back();
  return ranked;
}

// The PPs of a UD tree that are predicates, with their subjects as heads. Their probabilities are
// those of the object's arcs to the subject and to the preposition.
std::vector<PP> predicate_pps(const Analysis& analysis) {
  using enum Deprel;
  const Tree& tree = analysis.tree;
  const auto arc = [&](int dependent) {
    const auto& heads = analysis.heads[dependent - 1];
    const auto own = std::ranges::find(heads, tree[dependent].head, &Candidate::head);
    return own == heads.end() ? 0 : own->probability;
  };
  std::vector<PP> found;
  for (int word = 1; word <= std::ssize(analysis.heads); ++word) {
    const int object = tree[word].head;
    if (object == 0 || !tree[word].is_preposition() || !tree.child(object, cop)) continue;
    const int subject = tree.child(object, tree.child(object, nsubj) ? nsubj : csubj);
    if (subject == 0 || std::ranges::count(found, object, &PP::object)) continue;
    found.push_back({word, object, static_cast<float>(arc(word)), {{subject, arc(subject)}}});
  }
  return found;
}

// Builds the rows of one sentence.
class RowBuilder {
 public:
  RowBuilder(const Tree& tree, const WordColumns& words, Convention convention,
             const RowOptions& options, std::span<const PP* const> pps)
      : tree_(tree),
        words_(words),
        convention_(convention),
        options_(options),
        pps_(pps),
        brackets_(tree, words) {
    for (int word = 1; word <= tree.size() && !constituents_; ++word) {
      if (tree[word].head != 0) constituents_.emplace(tree, convention);
    }
  }

  std::vector<PPRow> build() const {
    std::vector<PPRow> rows;
    rows.reserve(pps_.size());
    for (const PP* pp : pps_) {
      const Extent marker = constituents_ ? constituents_->marker(pp->preposition, pp->object)
                                          : marker_from_tags(tree_, *pp);
      const auto is_same = [&](const PPRow& row) {
        return row.preposition() == marker.first && row.object == pp->object;
      };
      if (std::ranges::none_of(rows, is_same) &&
          text::can_be_pp(words_.form(marker.first), words_.form(pp->object))) {
        rows.push_back(row_of(*pp, marker));
      }
    }
    return rows;
  }

 private:
  PPRow row_of(const PP& pp, Extent marker) const {
    PPRow row;
    row.object = pp.object, row.marker = marker, row.pp_probability = pp.probability;
    row.candidates = ranked_candidates(pp);
    const auto [best, probability] = row.candidates.front();
    if (probability >= options_.least_head_probability) row.head = best;
    if (pp.supersenses.size() == all_supersenses().size()) {
      row.meaning = likeliest_meaning(pp.supersenses);
    }
    row.phrase = brackets_.closed(constituents_ ? constituents_->phrase(marker.first, pp.object)
                                                : phrase_from_tags(tree_, pp, pps_, convention_));

    const Relation& relation = *tree_[pp.upper(convention_)].relation;
    if (constituents_ && &relation != &Relation::blank()) {
      const bool is_predicate = constituents_->is_predicate(best, pp.object);
      row.relation = is_predicate ? "predicate" : relation.name.c_str();
      if (convention_.attaches_objects) add_fact(is_predicate ? pp.object : best, row);
    } else if (convention_.attaches_objects) {
      row.relation = relation_from_tags(tree_, best);
    }
    if (options_.lemmas) {
      row.object_lemma = lemma_of(pp.object);
      if (row.head) row.head_lemma = lemma_with_particle(row.head);
    }
    return row;
  }

  void add_fact(int predicate, PPRow& row) const {
    Fact& fact = row.fact.emplace(Clauses(tree_, words_).fact(predicate, row.object));
    if (!row.head) fact = {0, 0, std::nullopt, std::nullopt, std::move(fact.conjuncts)};
    row.subject_phrase = brackets_.closed(constituents_->argument(fact.subject, predicate));
    row.direct_object_phrase =
        brackets_.closed(constituents_->argument(fact.direct_object, predicate));
  }

  std::string lemma_of(int word) const {
    std::string lemma = words_.lemma(word);
    return lemma == "_" ? "" : lemma;
  }

  std::string lemma_with_particle(int head) const {
    std::string lemma = lemma_of(head);
    for (int word = 1; word <= tree_.size() && !lemma.empty(); ++word) {
      if (tree_[word].head != head) continue;
      const std::string_view relation = tree_[word].relation->name;
      if (!is_among<std::string_view>(relation, {"compound:prt", "compound:preverb", "prt"}))
        continue;
      const std::string particle = lemma_of(word);
      if (!std::ranges::count(kPrefixingLanguages, words_.language)) {
        if (!particle.empty()) lemma.append(" ").append(particle);
      } else if (!lemma.starts_with(particle)) {  // Some treebanks have it in the lemma already.
        lemma.insert(0, particle);
      }
    }
    return lemma;
  }

  const Tree& tree_;
  const WordColumns& words_;
  Convention convention_;
  const RowOptions& options_;
  std::span<const PP* const> pps_;
  Brackets brackets_;
  std::optional<Constituents> constituents_;  // if the tree has heads
};

}  // namespace

std::vector<PPRow> build_rows(const Analysis& analysis, const WordColumns& words,
                              Convention convention, const RowOptions& options) {
  std::vector<const PP*> listed;
  for (const PP& pp : analysis.pps) {
    if (pp.probability >= options.least_pp_probability) listed.push_back(&pp);
  }
  const std::vector<PP> predicates =
      options.predicates ? predicate_pps(analysis) : std::vector<PP>();
  for (const PP& pp : predicates) {
    listed.insert(std::ranges::upper_bound(listed, pp.preposition, {}, &PP::preposition), &pp);
  }
  if (listed.empty()) return {};
  return RowBuilder(analysis.tree, words, convention, options, listed).build();
}

}  // namespace pparc::runtime
