#include "models/biaffine.hpp"

#include <cmath>

#include "simd/product.hpp"

namespace pparc {
namespace {

void log_softmax(std::span<float> scores) {
  const float top = std::ranges::max(scores);
  float sum = 0;
  for (float& score : scores) sum += std::exp(score -= top);
  const float normaliser = std::log(sum);
  for (float& score : scores) score -= normaliser;
}

}  // namespace

void biaffine_log_probabilities(ConstDense dependents, ConstDense heads, const Indices& starts,
                                std::span<const float> distance_bias, float* blocks,
                                const Poll& poll) {
  const Index reach = std::ssize(distance_bias) / 2;
  for (Index s = 0; s + 1 < std::ssize(starts); ++s) {
    if (poll) poll(s);
    const Index first = starts[s], n = starts[s + 1] - first;
    multiply(dependents.middleRows(first, n), heads.middleRows(first, n).transpose(),
             Dense(blocks, n, n));
    for (Index dependent = 0; dependent < n; ++dependent, blocks += n) {
      for (Index head = 0; head < n; ++head) {
        blocks[head] += distance_bias[std::clamp(head - dependent, -reach, reach) + reach];
      }
      log_softmax({blocks, blocks + n});
    }
  }
}

}  // namespace pparc
