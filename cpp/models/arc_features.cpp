#include "models/arc_features.hpp"

#include <algorithm>
#include <numeric>

namespace pparc {

FeatureRows arc_features(const ArcProposals& arcs, const ArcFeatureSet& features) {
  const auto n_levels = static_cast<int32_t>(features.levels.size());
  FeatureRows found{{}, {0}};
  std::vector<int32_t> order;
  for (size_t s = 1, d = 0; s < arcs.starts.size(); ++s) {
    const int32_t before = arcs.starts[s - 1] - 1;
    for (; d < arcs.dependents.size() && arcs.dependents[d] < arcs.starts[s]; ++d) {
      // The best first; of equals, the later word.
      order.resize(arcs.offsets[d + 1] - arcs.offsets[d]);
      std::iota(order.begin(), order.end(), arcs.offsets[d]);
      std::ranges::sort(order, std::greater{},
                        [&](int32_t i) { return std::pair(arcs.probabilities[i], arcs.heads[i]); });
      for (int32_t rank = 0; rank < std::ssize(order); ++rank) {
        const int32_t dependent = arcs.dependents[d], head = arcs.heads[order[rank]];
        const double probability = arcs.probabilities[order[rank]] * arcs.weights[d];
        const auto fire = [&](int32_t feature) {
          found.rows.push_back(
              {dependent - before, head == dependent ? 0 : head - before, feature});
        };
        if (rank == 0) fire(0);
        if (rank == 1 && n_levels > 0 && probability >= features.levels[0]) fire(1);
        for (int32_t level = 0; level < n_levels; ++level) {
          if (probability >= features.levels[level]) fire(2 + level);
        }
        for (int32_t c = 0; rank == 0 && head != dependent && c < std::ssize(features.classes);
             ++c) {
          if (arcs.classes[head] == features.classes[c]) fire(2 + n_levels + c);
        }
      }
    }
    found.starts.push_back(static_cast<int32_t>(found.rows.size()));
  }
  return found;
}

}  // namespace pparc
