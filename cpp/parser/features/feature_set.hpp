// Turns templates into hashes. A feature's hash is the sum of one share for each word that it
// looks at and one for a link. Shares are computed once a sentence, so a feature costs a few
// vector additions and a look-up.
#pragma once

#include "parser/features/feature_dropout.hpp"
#include "parser/features/tokens.hpp"

namespace pparc::parser {

// Up to three atoms of one word.
struct View {
  Atom first = Nothing, second = Nothing, third = Nothing;
};

// A feature looks at up to four words, in roles that its list of templates names.
struct Template {
  View views[4] = {};
};

// Templates that are all joined with the same link.
struct TemplateGroup {
  Link link;
  std::vector<Template> templates;
};

using Templates = std::vector<TemplateGroup>;

template <int Roles>
class FeatureSet {
 public:
  // `salt` keeps apart the sets that share a table of weights.
  FeatureSet(const Templates& templates, Hash salt) : templates_(templates), salt_(salt) {}

  // Computes each word's shares, for the templates that dropout spares in this sentence.
  void prepare(const Tokens& tokens, FeatureDropout& dropout) {
    if (!complete_ || dropout.active()) select(dropout);
    positions_ = tokens.words() + 2;
    shares_.resize(Roles * positions_ * size_ + kBlock);
    Hash* share = shares_.data();
    for (const auto& views : views_) {
      for (size_t position = 0; position < positions_; ++position) {
        const Tokens::Atoms& atoms = tokens[static_cast<int>(position)];
        for (const auto& [view, multiplier] : views) {
          const uint64_t sum = atoms[view.first] + atoms[view.second] + atoms[view.third];
          *share++ = static_cast<Hash>((sum * multiplier) >> 32);
        }
      }
    }
  }

  // The features of the words in these roles. Valid until the next call.
  std::span<const Hash> operator()(const std::array<int, Roles>& words, const Links& links) {
    const Hash* shares[Roles];
    for (int role = 0; role < Roles; ++role) {
      shares[role] = &shares_[(role * positions_ + words[role]) * size_];
    }
    Hash* features = features_.data();
    for (const LinkRange& run : ranges_) {
      const Hash link = links[run.link];
      // Whole blocks vectorise; the next run overwrites what spills over.
      for (size_t first = run.begin; first < run.end; first += kBlock) {
        Hash block[kBlock];
        for (size_t i = 0; i < kBlock; ++i) {
          block[i] = link;
          for (int role = 0; role < Roles; ++role) block[i] += shares[role][first + i];
        }
        std::copy_n(block, kBlock, features + first);
      }
    }
    return {features, size_};
  }

 private:
  static constexpr size_t kBlock = 8;

  struct HashedView {
    View view;
    uint64_t multiplier;
  };

  struct LinkRange {
    Link link;
    size_t begin, end;
  };

  void select(FeatureDropout& dropout) {
    ranges_.clear();
    for (auto& views : views_) views.clear();
    size_ = 0;
    Hash number = 0;
    for (const auto& [link, templates] : templates_) {
      const size_t begin = size_;
      for (const Template& feature : templates) {
        ++number;
        if (dropout.drops()) continue;
        for (int role = 0; role < Roles; ++role) {
          views_[role].push_back(
              {feature.views[role], Random(salt_, number * Roles + role).next()});
        }
        ++size_;
      }
      ranges_.push_back({link, begin, size_});
    }
    features_.resize(size_ + kBlock);
    complete_ = !dropout.active();
  }

  const Templates& templates_;
  Hash salt_;
  bool complete_ = false;
  std::array<std::vector<HashedView>, Roles> views_;
  std::vector<LinkRange> ranges_;
  size_t size_ = 0, positions_ = 0;
  std::vector<Hash> shares_;  // [role][position][template]
  std::vector<Hash> features_;
};

}  // namespace pparc::parser
