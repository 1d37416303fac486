// The features of arcs and of larger parts, in one sentence.
#pragma once

#include <cmath>

#include "parser/features/feature_templates.hpp"

namespace pparc::parser {

// Each method passes its features to `sink` and returns the sum of the results: a score if the
// sink is `WeightTable`, and a recorded gradient if it is a `GradientRecorder`.
class TreeFeatures {
 public:
  explicit TreeFeatures(int order) : order_(order) {}

  void prepare(const Tokens& tokens, FeatureDropout& dropout) {
    tokens_ = &tokens;
    arcs_.prepare(tokens, dropout);
    hooks_.prepare(tokens, dropout);
    if (tokens.has_opinions()) opinions_.prepare(tokens, dropout);
    if (order_ >= 2) siblings_.prepare(tokens, dropout);
    if (order_ >= 2) grandparents_.prepare(tokens, dropout);
    if (order_ >= 3) grand_siblings_.prepare(tokens, dropout);
  }

  // `log_odds` is the pruner's, and `rows` are the hooks' for this arc.
  template <class Sink>
  float arc(const Sink& sink, int head, int dependent, float log_odds,
            std::span<const HookRow> rows) {
    const Tokens& tokens = *tokens_;
    Links links = tokens.links(head, dependent);
    links[Agreement] = tokens.agreement(head, dependent);
    links[Extra] = static_cast<Hash>(std::ceil(std::min(-log_odds, 4.f)));
    float score = sink(arcs_({head, dependent}, links));

    const Hash ends = combine(tokens[head][Tag], tokens[dependent][Tag], head < dependent);
    score += sink(tokens.tags_between(head, dependent, ends, between_));

    for (const HookRow& row : rows) {
      Links joined = links;
      for (Hash& link : joined) link += mix(row.feature + 1);
      score += kHookValue * sink(hooks_({head, dependent}, joined));
    }
    if (!tokens.has_opinions()) return score;
    links[Extra] = tokens.kinship(head, dependent);
    return score + kOpinionValue * sink(opinions_({head, dependent}, links));
  }

  template <class Sink>
  float sibling(const Sink& sink, int head, int inner, int outer, Side side) {
    const int none = tokens_->words() + 1;
    const int bin = distance_bin(inner == none ? head : inner, outer == none ? head : outer);
    Links links{};
    links[Direction] = side;
    links[Distance] = bin * 2 + side;
    links[Agreement] = tokens_->agreement(inner == none ? head : inner, outer);
    return sink(siblings_({head, inner, outer}, links));
  }

  template <class Sink>
  float grandparent(const Sink& sink, int grandparent, int head, int dependent) {
    const int directions = (grandparent < head) * 2 + (head < dependent);
    Links links{};
    links[Direction] = directions;
    links[Distance] = distance_bin(grandparent, dependent) * 4 + directions;
    return sink(grandparents_({grandparent, head, dependent}, links));
  }

  template <class Sink>
  float grand_sibling(const Sink& sink, int grandparent, int head, int inner, int outer,
                      Side side) {
    if (order_ < 3) return 0;
    Links links{};
    links[Direction] = (grandparent < head) * 2 + side;
    return sink(grand_siblings_({grandparent, head, inner, outer}, links));
  }

  template <class Sink>
  float crossing(const Sink& sink, const ScoredArc& first, const ScoredArc& second) {
    const Tokens& tokens = *tokens_;
    const auto tags = [&](const ScoredArc& arc) {
      return combine(tokens[arc.head][Tag], tokens[arc.dependent][Tag], arc.head < arc.dependent);
    };
    const auto word = [&](const ScoredArc& arc) { return mix(tokens[arc.dependent][Word]); };
    const Hash features[] = {mix(1),
                             mix(2),
                             mix(3),
                             mix(tags(first)),
                             mix(tags(second)),
                             combine(tags(first), tags(second)),
                             word(first),
                             word(second)};
    return sink(features);
  }

 private:
  // A hook has a few features against hundreds of ours. At 1 they would learn too slowly to matter.
  static constexpr float kHookValue = 4, kOpinionValue = 4;

  int order_;
  const Tokens* tokens_ = nullptr;
  FeatureSet<2> arcs_{kArcTemplates, 1}, hooks_{kHookTemplates, 2};
  FeatureSet<2> opinions_{kOpinionArcTemplates, 6};
  FeatureSet<3> siblings_{kSiblingTemplates, 3}, grandparents_{kGrandparentTemplates, 4};
  FeatureSet<4> grand_siblings_{kGrandSiblingTemplates, 5};
  Tokens::TagList between_;
};

// The features with a sink, as the `Parts` of graph.hpp.
template <class Sink>
struct FeatureParts {
  TreeFeatures& features;
  Sink sink;

  float sibling(auto... part) { return features.sibling(sink, part...); }
  float grandparent(auto... part) { return features.grandparent(sink, part...); }
  float grand_sibling(auto... part) { return features.grand_sibling(sink, part...); }
  float crossing(auto... part) { return features.crossing(sink, part...); }
};

}  // namespace pparc::parser
