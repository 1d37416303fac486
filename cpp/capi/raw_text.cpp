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

std::span<const pparc_pp> Session::attach(std::string_view text) {
  if (model_->has_tokenizer()) {
    throw Unsupported("the library cuts only English into words; give this model words");
  }
  const auto sentences = text::tokenize_utf8(text);
  const auto offsets = byte_offsets(text);
  pps_.clear();
  for (const text::Utf8Sentence& sentence : sentences) {
    words_.assign(sentence.words.size(), {});
    std::vector<pparc_span> spans{{0, 0}};
    for (size_t i = 0; i < words_.size(); ++i) {
      words_[i].form = sentence.words[i];
      spans.push_back({offsets[sentence.spans[i].start], offsets[sentence.spans[i].end]});
    }
    analyse(Wanted::kTree);
    add_pps(spans);
  }
  return pps_;
}

// Of the sentence that was analysed last. `spans` are by position, and the first is empty.
void Session::add_pps(std::span<const pparc_span> spans) {
  const runtime::Tree& tree = analysis_.tree;
  const runtime::Convention convention = scheme().convention;
  std::vector<runtime::Clauses::Word> english(words_.size());
  for (size_t i = 0; i < words_.size(); ++i) {
    english[i].form = words_[i].form;
    if (!scheme().fine_tags.empty())
      english[i].fine_tag = scheme().fine_tags[analysis_.fine_tags[i]];
  }
  const runtime::Constituents constituents(tree, convention);
  const runtime::Clauses clauses(tree, english);

  for (const runtime::PP& pp : analysis_.pps) {
    if (pp.probability < model_->options().threshold) continue;
    const int preposition = constituents.marker(pp.preposition, pp.object).first;
    if (!text::can_be_pp(words_[preposition - 1].form, words_[pp.object - 1].form)) continue;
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
