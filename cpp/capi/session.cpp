#include "capi/session.hpp"

namespace pparc::capi {
namespace {

constexpr unsigned kHooks = PPARC_PP | PPARC_STACK;
constexpr unsigned kConventions = PPARC_TO_OBJECT | PPARC_TO_PREPOSITION;

}  // namespace

void Session::set_language(std::string_view code) {
  const auto is_letter = [](char c) { return 'a' <= c && c <= 'z'; };
  if (code.size() == 1 || code.size() > 3 || !std::ranges::all_of(code, is_letter)) {
    throw std::invalid_argument("the language is no code such as \"en\" or \"de\"");
  }
  const auto& known = label_set().languages;
  if (!code.empty() && known.size() == 1 && known.front() != code) {
    throw Unsupported("the model knows only the language \"" + known.front() + "\"");
  }
  language_ = code;
}

std::span<const pparc_feature> Session::features(Words words, unsigned flags) {
  const runtime::Convention convention = convention_for(flags);
  read(words);
  analyse(flags & PPARC_STACK ? Wanted::kHeads : Wanted::kPPs);

  rows_.clear();
  if (flags & PPARC_PP) add_pp_features(analysis_, convention, rows_);
  const size_t n_pp_rows = rows_.size();
  if (flags & PPARC_STACK) add_stack_features(analysis_, rows_);

  features_.clear();
  for (const auto [dependent, head, feature] : rows_) {
    const bool is_second_hook = (flags & PPARC_PP) && features_.size() >= n_pp_rows;
    features_.push_back({dependent, head, feature + (is_second_hook ? runtime::kPPFeatures : 0)});
  }
  return features_;
}

std::span<const pparc_arc> Session::arcs(Words words, unsigned flags) {
  const runtime::Convention convention = convention_for(flags);
  if ((flags & kHooks) == kHooks) {
    throw std::invalid_argument("arcs come from one hook; give either PPARC_PP or PPARC_STACK");
  }
  read(words);
  analyse(flags & PPARC_STACK ? Wanted::kHeads : Wanted::kPPs);

  arcs_.clear();
  const auto add = [&](int dependent, std::span<const runtime::Candidate> heads, float weight) {
    for (const auto [head, probability] : runtime::best_first(dependent, heads)) {
      const auto product = static_cast<float>(probability * weight);
      if (product > 0) arcs_.push_back({dependent, head, product});
    }
  };
  if (flags & PPARC_PP) {
    for (const auto& pp : analysis_.pps) add(pp.upper(convention), pp.candidates, pp.probability);
  }
  for (int word = 0; const auto& heads : analysis_.heads) add(++word, heads, 1);
  return arcs_;
}

std::span<const pparc_word> Session::parse(Words words, bool with_morphology) {
  read(words);
  analyse(with_morphology ? Wanted::kMorphology : Wanted::kTree);

  tree_.clear();
  for (int i = 0; i < std::ssize(words); ++i) {
    const auto label = [i](const auto& names, const std::vector<int>& numbers) {
      return names.empty() ? "_" : names[numbers[i]].c_str();
    };
    const runtime::TreeWord& word = analysis_.tree[i + 1];
    tree_.push_back({word.head, word.relation->name.c_str(),
                     label(label_set().tags, analysis_.tags),
                     label(label_set().fine_tags, analysis_.fine_tags)});
  }
  return tree_;
}

std::span<const pparc_morphology> Session::morphology() {
  analysis_.features.resize(words_.size());
  analysis_.lemmas.resize(words_.size(), "_");
  morphology_.clear();
  for (int i = 0; i < std::ssize(words_); ++i) {
    std::string& features = analysis_.features[i];
    features = runtime::with_demanded_features(features, analysis_.tree[i + 1].features);
    morphology_.push_back({analysis_.lemmas[i].c_str(), features.c_str()});
  }
  return morphology_;
}

void Session::read(Words words) {
  words_.assign(words.size(), {});
  for (size_t i = 0; i < words.size(); ++i) {
    if (!words[i]) throw std::invalid_argument("word " + std::to_string(i + 1) + " is NULL");
    words_[i].form = words[i];
  }
}

runtime::DecodingOptions Session::options_for(Wanted wanted) const {
  runtime::DecodingOptions options = model_->options();
  options.heads = wanted == Wanted::kHeads;
  options.morphology = wanted == Wanted::kMorphology;
  options.tree = wanted == Wanted::kTree || options.morphology;
  return options;
}

void Session::analyse(Wanted wanted) {
  if (words_.empty()) analysis_ = {};
  const runtime::InputSentence sentence{words_, label_set().language_number(language_)};
  analyser_.for_each({&sentence, 1},
                     [&](size_t) { analyser_.analyse(options_for(wanted), analysis_); });
}

runtime::Convention Session::convention_for(unsigned flags) const {
  if (!(flags & kHooks) || (flags & ~(kHooks | kConventions)) ||
      (flags & kConventions) == kConventions) {
    throw std::invalid_argument("the flags are " + std::to_string(flags) +
                                "; give PPARC_PP, PPARC_STACK or both, and at most one PPARC_TO_");
  }
  runtime::Convention convention = label_set().convention;
  if (flags & kConventions) convention.attaches_objects = flags & PPARC_TO_OBJECT;
  return convention;
}

}  // namespace pparc::capi
