#include "runtime/rows/roles.hpp"

#include <algorithm>
#include <string_view>

namespace pparc::runtime {
namespace {

// clang-format off
constexpr Supersense kSupersenses[] = {
    {"Time", "time"}, {"StartTime", "time"}, {"EndTime", "time"}, {"Frequency", "time"},
    {"Duration", "time"}, {"Interval", "time"},
    {"Locus", "place"},
    {"Source", "source"},
    {"Goal", "goal"}, {"Direction", "goal"}, {"Path", "goal"},
    {"Means", "means"}, {"Instrument", "means"},
    {"Manner", "manner"},
    {"Explanation", "reason"}, {"Purpose", "reason"},
    {"Agent", "agent"}, {"Originator", "agent"}, {"Causer", "agent"}, {"Force", "agent"},
    {"Recipient", "recipient"}, {"Beneficiary", "recipient"}, {"Experiencer", "recipient"},
    {"Theme", "topic"}, {"Topic", "topic"}, {"Content", "topic"}, {"Stimulus", "topic"},
    {"ComparisonRef", "comparison"},
    {"Cost", "amount"}, {"Extent", "amount"}, {"QuantityItem", "amount"},
    {"QuantityValue", "amount"}, {"Approximator", "amount"}, {"SetIteration", "amount"},
    {"Characteristic", "attribute"}, {"Possession", "attribute"}, {"PartPortion", "attribute"},
    {"Stuff", "attribute"}, {"OrgMember", "attribute"}, {"Identity", "attribute"},
    {"Species", "attribute"}, {"Gestalt", "attribute"}, {"Possessor", "attribute"},
    {"Whole", "attribute"}, {"Org", "attribute"}, {"SocialRel", "attribute"},
    {"Circumstance", "other"},
    {"Ancillary", "companion"}, {"Ensemble", "companion"},
};
// clang-format on

}  // namespace

std::span<const Supersense> all_supersenses() { return kSupersenses; }

Meaning likeliest_meaning(std::span<const float> probabilities) {
  Meaning best{kSupersenses, 0};
  for (size_t first = 0, end = 0; first < probabilities.size(); first = end) {
    const std::string_view role = kSupersenses[first].role;
    float sum = 0;
    while (end < probabilities.size() && kSupersenses[end].role == role)
      sum += probabilities[end++];
    if (!(sum > best.role_probability)) continue;
    const auto own = probabilities.subspan(first, end - first);
    best = {kSupersenses + first + (std::ranges::max_element(own) - own.begin()), sum};
  }
  best.role_probability = std::min(best.role_probability, 1.f);
  return best;
}

}  // namespace pparc::runtime
