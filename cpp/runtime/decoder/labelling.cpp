#include "runtime/decoder/labelling.hpp"

#include <map>
#include <numeric>

#include "runtime/decoder/validity.hpp"

namespace pparc::runtime {
namespace {

constexpr int kExactSteps = 100;  // of the search in one sentence; after them it turns greedy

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

void add_demanded_features(Tree& tree) {
  for (int word = 0; word <= tree.size(); ++word) {
    tree[word].features.external_tag = Upos::none, tree[word].features.is_typo = false;
  }
  for (int word = 1; word <= tree.size(); ++word) {
    TreeWord& head = tree[tree[word].head];
    if (tree[word].base() == Deprel::goeswith) head.features.is_typo = true;
    if (tree[word].base() == Deprel::fixed && head.tag != Upos::punct &&
        !suits_tag(head.base(), head.tag)) {
      head.features.external_tag = tag_called_for(head.base());
    }
  }
}

// Best-first search, from each word's best relation, for the best set that breaks no rule. A state
// holds the rank of each word's relation. One of the words of a violation must take its next best,
// so those are the state's successors. A violation that none can cure is let stand.
class RelationSearch {
 public:
  RelationSearch(const std::vector<Relation>& relations, Rows scores, Tree& tree)
      : relations_(relations), scores_(scores), tree_(tree) {}

  void run() {
    std::multimap<double, Ranks> frontier;  // by the score that a state has given up
    Ranks ranks;
    double loss = 0;
    for (int step = 0;; ++step) {
      if (!tree_.has_features) add_demanded_features(tree_);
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
  using Ranks = std::map<int, size_t>;  // of the words that do not have their best

  struct Option {
    double score;
    const Relation* relation;
  };

  std::vector<int> first_curable(const Ranks& ranks) {
    std::vector<int> words;
    find_violations(tree_, [&](int first, int second) {
      for (const int word : {first, second}) {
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
    // The greedy steps may pass over a valid relation; `dep` is there to catch them.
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

Labeller::Labeller(const std::vector<std::string>& names) : relations_(names.begin(), names.end()) {
  // `root` and `dep` alone are the relations of no scheme.
  const auto is_telling = [](auto& r) { return !is_among(r.base, {Deprel::root, Deprel::dep}); };
  is_universal_ = std::ranges::count(relations_, Deprel::none, &Relation::base) == 0 &&
                  std::ranges::any_of(relations_, is_telling);
}

void Labeller::label(Rows scores, Tree& tree) const {
  for (int word = 1; word <= tree.size(); ++word) {
    const float* const row = scores[word - 1];
    tree[word].relation = &relations_[std::max_element(row, row + relations_.size()) - row];
  }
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

}  // namespace pparc::runtime
