// The session's PPs of raw text, which are those that pparc/attaching/rows.py lists.
#include "capi/session.hpp"
#include "runtime/clauses.hpp"
#include "runtime/phrases.hpp"
#include "text/pp_words.hpp"
#include "text/utf8.hpp"

namespace pparc::capi {
namespace {

// Where each character of valid UTF-8 starts, and then where the text ends.
std::vector<uint32_t> byte_offsets(std::string_view text) {
  std::vector<uint32_t> offsets;
  for (uint32_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] & 0xc0) != 0x80) offsets.push_back(at);
  }
  return offsets;
}

}  // namespace

// An older file does not name its language, and is taken for English unless it has a tokeniser.
void Session::require_english() const {
  const auto& known = label_set().languages;
  const std::string_view language = language_.empty() && known.size() == 1 ? known[0] : language_;
  if (language.empty() && known.size() > 1) {
    throw Unsupported("the library cuts only English into words; set the language to \"en\"");
  }
  if (model_->has_tokenizer() || !(language.empty() || language == "en")) {
    throw Unsupported("the library cuts only English into words; give this model words");
  }
}

std::span<const pparc_pp> Session::attach(std::string_view text) {
  require_english();
  const auto cut = text::tokenize_utf8(text);
  const auto offsets = byte_offsets(text);
  std::vector<std::vector<runtime::InputWord>> words(cut.size());
  std::vector<runtime::InputSentence> sentences;
  for (size_t s = 0; s < cut.size(); ++s) {
    for (const std::string& form : cut[s].words) words[s].emplace_back().form = form;
    sentences.push_back({words[s], label_set().language_number(language_)});
  }
  pps_.clear();
  const std::vector<size_t> starts = runtime::group_starts(model_->network(), sentences);
  for (size_t group = 1; group < starts.size(); ++group) {
    const size_t first = starts[group - 1];
    analyser_.for_each(std::span(sentences).subspan(first, starts[group] - first), [&](size_t s) {
      analyser_.analyse(options_for(Wanted::kTree), analysis_);
      std::vector<pparc_span> spans{{0, 0}};
      for (const auto& span : cut[first + s].spans) {
        spans.push_back({offsets[span.start], offsets[span.end]});
      }
      add_pps(words[first + s], spans);
    });
  }
  return pps_;
}

// Of the sentence that was analysed last. `spans` are by position, and the first is empty.
void Session::add_pps(std::span<const runtime::InputWord> words,
                      std::span<const pparc_span> spans) {
  const runtime::Tree& tree = analysis_.tree;
  const runtime::Convention convention = label_set().convention;
  std::vector<runtime::Clauses::Word> english(words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    english[i].form = words[i].form;
    if (!label_set().fine_tags.empty())
      english[i].fine_tag = label_set().fine_tags[analysis_.fine_tags[i]];
  }
  const runtime::Constituents constituents(tree, convention);
  const runtime::Clauses clauses(tree, english);

  for (const runtime::PP& pp : analysis_.pps) {
    if (pp.probability < model_->options().threshold) continue;
    const int preposition = constituents.marker(pp.preposition, pp.object).first;
    if (!text::can_be_pp(words[preposition - 1].form, words[pp.object - 1].form)) continue;
    const auto [head, probability] = pp.best();
    const runtime::Extent phrase = constituents.phrase(preposition, pp.object);
    const bool is_predicate = constituents.is_predicate(head, pp.object);
    runtime::Fact fact;
    if (convention.attaches_objects)
      fact = clauses.fact(is_predicate ? pp.object : head, pp.object);
    pps_.push_back({
        .head = spans[head],
        .preposition = spans[preposition],
        .object = spans[pp.object],
        .phrase = {spans[phrase.first].start, spans[phrase.last].end},
        .relation = is_predicate ? "predicate" : tree[pp.upper(convention)].relation->name.c_str(),
        .probability = static_cast<float>(probability),
        .pp_probability = pp.probability,
        .subject = spans[fact.subject],
        .direct_object = spans[fact.direct_object],
        .negated = fact.is_negated ? *fact.is_negated : -1,
        .passive = fact.is_passive ? *fact.is_passive : -1,
    });
  }
}

}  // namespace pparc::capi
