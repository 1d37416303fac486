#include "runtime/arc_features.hpp"

namespace pparc::runtime {

std::vector<Candidate> best_first(int dependent, std::span<const Candidate> heads) {
  std::vector<Candidate> ranked(heads.begin(), heads.end());
  std::ranges::sort(ranked, std::greater{}, [=](const Candidate& candidate) {
    return std::pair(candidate.probability, candidate.head == 0 ? dependent : candidate.head);
  });
  return ranked;
}

void add_arc_features(const Tree& tree, int dependent, std::span<const Candidate> heads,
                      float weight, std::vector<ArcFeature>& rows) {
  constexpr std::array kClasses{WordClass::noun, WordClass::verb, WordClass::adjective};
  constexpr int kFirstLevel = 2, kFirstClass = kFirstLevel + int{kFeatureLevels.size()};
  for (int rank = 0; const auto [head, probability] : best_first(dependent, heads)) {
    const auto fire = [&, head = head](int feature) { rows.push_back({dependent, head, feature}); };
    const auto levels =
        std::ranges::upper_bound(kFeatureLevels, probability * weight) - kFeatureLevels.begin();
    if (rank == 0 || (rank == 1 && levels > 0)) fire(rank);
    for (int level = 0; level < levels; ++level) fire(kFirstLevel + level);
    for (int c = 0; rank == 0 && c < std::ssize(kClasses); ++c) {
      if (tree[head].word_class == kClasses[c]) fire(kFirstClass + c);
    }
    ++rank;
  }
}

void add_pp_features(const Analysis& analysis, Convention convention,
                     std::vector<ArcFeature>& rows) {
  for (const PP& pp : analysis.pps) {
    add_arc_features(analysis.tree, pp.upper(convention), pp.candidates, pp.probability, rows);
  }
}

void add_stack_features(const Analysis& analysis, std::vector<ArcFeature>& rows) {
  for (int word = 0; const auto& heads : analysis.heads) {
    add_arc_features(analysis.tree, ++word, heads, 1, rows);
  }
}

}  // namespace pparc::runtime
