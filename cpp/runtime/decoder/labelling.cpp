#include "runtime/decoder/labelling.hpp"

#include <map>
#include <numeric>

#include "runtime/decoder/validity.hpp"

namespace pparc::runtime {
namespace {

// After this many steps in one sentence, the search for relations turns greedy.
constexpr int kExactSteps = 100;

// A fixed expression such as "due to" acts with the tag that its relation calls for.
Upos tag_called_for(Deprel relation) {
  switch (relation) {
      // clang-format off
    case Deprel::advmod: return Upos::adv;
    case Deprel::case_: return Upos::adp;
    case Deprel::cc: return Upos::cconj;
    case Deprel::det: return Upos::det;
    case Deprel::mark: return Upos::sconj;
    default: return Upos::none;
      // clang-format on
  }
}

// Whether the language's treebanks have the features that the word's tree demands of it.
bool has_demanded_features(const LanguageUsage& usage, const TreeWord& word) {
  const auto tag = static_cast<size_t>(word.tag);
  const auto external = static_cast<size_t>(word.features.external_tag);
  return (word.features.external_tag == Upos::none || usage.external_tags[tag][external]) &&
         (!word.features.is_typo || usage.typos[tag]);
}

// Adds ExtPos and Typo where the relations need them. With a `usage`, a feature that the language
// lacks is left out. The word then breaks a rule, and the search tries another relation.
void add_demanded_features(Tree& tree, const LanguageUsage* usage) {
  const auto clear = [](TreeWord& word) {
    word.features.external_tag = Upos::none, word.features.is_typo = false;
  };
  for (int word = 0; word <= tree.size(); ++word) clear(tree[word]);
  for (int word = 1; word <= tree.size(); ++word) {
    TreeWord& head = tree[tree[word].head];
    if (tree[word].base() == Deprel::goeswith) head.features.is_typo = true;
    if (tree[word].base() == Deprel::fixed && head.tag != Upos::punct &&
        !suits_tag(head.base(), head.tag)) {
      head.features.external_tag = tag_called_for(head.base());
    }
    if (usage && !has_demanded_features(*usage, head)) clear(head);
  }
}

void take_best_relations(const std::vector<Relation>& relations, Rows scores, Tree& tree) {
  for (int word = 1; word <= tree.size(); ++word) {
    const float* const row = scores[word - 1];
    tree[word].relation = &relations[std::max_element(row, row + relations.size()) - row];
  }
}

// Best-first search, from each word's best relation, for the best set that breaks no rule. A state
// holds the rank of each word's relation. One of the words of a violation must take its next best,
// so those are the state's successors. A violation that no relation can cure is left as it is.
class RelationSearch {
 public:
  RelationSearch(const std::vector<Relation>& relations, Rows scores, Tree& tree)
      : relations_(relations), scores_(scores), tree_(tree) {}

  void run(const LanguageUsage* usage = nullptr) {
    std::multimap<double, Ranks> frontier;  // Each key is the score that its state has lost.
    Ranks ranks;
    double loss = 0;
    for (int step = 0;; ++step) {
      if (!tree_.has_features) add_demanded_features(tree_, usage);
      const std::vector<int> words = first_curable(ranks);
      if (words.empty()) return;
      if (step >= kExactSteps) frontier.clear();
      for (const int word : words) {
        Ranks next = ranks;
        const size_t rank = ++next[word];
        frontier.emplace(loss + options(word)[rank - 1].score - options(word)[rank].score, next);
      }
      for (const auto& [word, rank] : ranks) tree_[word].relation = options(word)[0].relation;
      std::tie(loss, ranks) = *frontier.begin();
      frontier.erase(frontier.begin());
      for (const auto& [word, rank] : ranks) tree_[word].relation = options(word)[rank].relation;
    }
  }

 private:
  // For each word that does not have its best relation, the rank of the one that it has.
  using Ranks = std::map<int, size_t>;

  struct Option {
    double score;
    const Relation* relation;
  };

  std::vector<int> first_curable(const Ranks& ranks) {
    std::vector<int> words;
    find_violations(tree_, [&](const Violation& violation) {
      for (const int word : {violation.word, violation.other}) {
        const size_t rank = ranks.contains(word) ? ranks.at(word) : 0;
        if (word != 0 && rank + 1 < options(word).size()) words.push_back(word);
      }
      return !words.empty();
    });
    return words;
  }

  // The word's best relation, and then those that may be valid.
  const std::vector<Option>& options(int word) {
    std::vector<Option>& found = options_[word];
    if (!found.empty()) return found;
    for (const float* score = scores_[word - 1]; const Relation& relation : relations_) {
      found.push_back({*score++, &relation});
    }
    std::ranges::stable_sort(found, std::greater{}, &Option::score);
    const auto is_hopeless = [&](const Option& option) {
      const Deprel base = option.relation->base;
      return std::isinf(option.score) || (base == Deprel::root) != (tree_[word].head == 0) ||
             (tree_[word].tag == Upos::punct && !suits_tag(base, Upos::punct));
    };
    found.erase(std::remove_if(found.begin() + 1, found.end(), is_hopeless), found.end());
    // The greedy steps may pass over a valid relation, so `dep` is the last resort.
    const auto dep = std::ranges::find(found, "dep", [](auto& o) { return o.relation->name; });
    if (dep != found.end()) found.push_back({found.back().score, dep->relation});
    return found;
  }

  const std::vector<Relation>& relations_;
  Rows scores_;
  Tree& tree_;
  std::map<int, std::vector<Option>> options_;
};

}  // namespace

Labeller::Labeller(const std::vector<std::string>& names)
    : relations_(names.begin(), names.end()), is_universal_(is_universal(relations_)) {
  std::map<std::string_view, size_t> numbers;
  for (size_t number = 0; number < names.size(); ++number) numbers[names[number]] = number;
  for (const Relation& relation : relations_) {
    const auto universal = numbers.find(relation.stem);
    without_subtype_.push_back(universal == numbers.end() ? without_subtype_.size()
                                                          : universal->second);
  }
}

void Labeller::label(Rows scores, Tree& tree) const {
  take_best_relations(relations_, scores, tree);
  if (!is_universal_) return;
  for (int word = 1; word <= tree.size(); ++word) {
    int& head = tree[word].head;
    if (tree[word].is_pinned || tree[word].tag == Upos::punct) continue;
    while (tree[head].tag == Upos::punct && tree[head].head != 0) {
      head = tree[head].head;
    }
  }
  RelationSearch(relations_, scores, tree).run();
  reattach_punctuation(tree);
}

const Relation& Labeller::best(const float* scores, bool is_root,
                               const LanguageUsage* usage) const {
  const auto rank = [&](size_t r) {
    return std::pair(relations_[r].is_root == is_root, scores[r]);
  };
  size_t best = 0;
  for (size_t r = 1; r < relations_.size(); ++r) {
    if (rank(r) > rank(best)) best = r;
  }
  return relations_[usage && !usage->relations[best] ? without_subtype_[best] : best];
}

void Labeller::keep_to(const LanguageUsage& usage, Rows scores, Tree& tree) const {
  const size_t count = relations_.size();
  const auto is_foreign = [&](size_t r) { return !usage.relations[r] && without_subtype_[r] != r; };
  bool is_kept_to = true;
  for (int word = 1; word <= tree.size(); ++word) {
    is_kept_to &= !is_foreign(tree[word].relation - relations_.data()) &&
                  (tree.has_features || has_demanded_features(usage, tree[word]));
  }
  if (is_kept_to) return;

  // A subtype that the language lacks hands its score to its universal relation.
  std::vector<float> own_scores(tree.size() * count);
  for (int word = 0; word < tree.size(); ++word) {
    float* const row = &own_scores[word * count];
    std::copy_n(scores[word], count, row);
    for (size_t r = 0; r < count; ++r) {
      if (!is_foreign(r)) continue;
      row[without_subtype_[r]] = std::max(row[without_subtype_[r]], row[r]);
      row[r] = -HUGE_VALF;
    }
  }
  const Rows rows{own_scores.data(), static_cast<int>(count)};
  take_best_relations(relations_, rows, tree);
  if (is_universal_) RelationSearch(relations_, rows, tree).run(&usage);
}

}  // namespace pparc::runtime
