#include "text/learnt/perceptron.hpp"

#include <cmath>
#include <numeric>

namespace pparc::text {

HashedTable Perceptron::train(size_t n_examples, const std::function<void(size_t)>& learn) {
  std::mt19937 random(0);
  std::vector<size_t> order(n_examples);
  std::iota(order.begin(), order.end(), 0);
  for (int epoch = 0; epoch < settings_.epochs; ++epoch) {
    settings_.check_interrupt();
    // `std::shuffle` would give another order with each standard library.
    for (size_t i = n_examples; i > 1; --i) std::swap(order[i - 1], order[random() % i]);
    for (const size_t example : order) {
      salt_ = static_cast<uint32_t>(random());
      learn(example);
      ++step_;
    }
  }
  std::vector<HashedTable::Entry> averages;
  for (const auto& [hash, lag] : lags_) {
    const double average = weights_[hash] - static_cast<double>(lag) / static_cast<double>(step_);
    averages.push_back({hash, static_cast<int32_t>(std::lround(10 * average))});
  }
  std::ranges::sort(averages, {},
                    [](auto each) { return std::pair(-std::abs(each.value), each.hash); });
  averages.resize(std::min(averages.size(), settings_.most_weights));
  HashedTable kept(averages.size());
  for (const auto [hash, value] : averages) kept.set(hash, value);
  return kept;
}

int64_t Perceptron::score(const Features& features) const {
  int64_t sum = 0;
  for (const uint32_t hash : features) sum += weights_[hash] * is_shown(hash);
  return sum;
}

void Perceptron::update(const Features& features, int change) {
  for (const uint32_t hash : features) {
    if (!is_shown(hash)) continue;
    weights_.set(hash, weights_[hash] + change);
    lags_[hash] += change * step_;
  }
}

HashedTable learn_choices(std::span<const Choice> choices, const TrainingSettings& settings) {
  Perceptron perceptron(settings);
  return perceptron.train(choices.size(), [&](size_t example) {
    const auto& [options, right] = choices[example];
    size_t best = right;
    int64_t best_score = perceptron.score(options[right]) - settings.margin;
    for (size_t i = 0; i < options.size(); ++i) {
      if (i == right) continue;
      const int64_t own = perceptron.score(options[i]);
      if (own >= best_score) best = i, best_score = own;
    }
    if (best == right) return;
    perceptron.update(options[right], 1);
    perceptron.update(options[best], -1);
  });
}

}  // namespace pparc::text
