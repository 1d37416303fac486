// The session's PPs of raw text: the runtime's rows, with offsets in bytes.
#include "capi/session.hpp"
#include "runtime/rows/predicted_columns.hpp"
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

std::span<const pparc_pp> Session::attach(std::string_view text, bool with_lemmas) {
  require_english();
  const auto cut = text::tokenize_utf8(text);
  const auto offsets = byte_offsets(text);
  std::vector<std::vector<runtime::InputWord>> words(cut.size());
  std::vector<runtime::InputSentence> sentences;
  for (size_t s = 0; s < cut.size(); ++s) {
    for (const std::string& form : cut[s].words) words[s].emplace_back().form = form;
    sentences.push_back({words[s], label_set().language_number(language_)});
  }
  pps_.clear(), details_.clear(), lemmas_.clear();
  const runtime::RowOptions options{.least_pp_probability = model_->options().threshold,
                                    .lemmas = with_lemmas};
  const std::vector<size_t> starts = runtime::group_starts(model_->network(), sentences);
  for (size_t group = 1; group < starts.size(); ++group) {
    const size_t first = starts[group - 1];
    analyser_.for_each(std::span(sentences).subspan(first, starts[group] - first), [&](size_t s) {
      analyser_.analyse(options_for(Wanted::kTree), analysis_);
      std::vector<pparc_span> spans{{0, 0}};
      for (const auto& span : cut[first + s].spans) {
        spans.push_back({offsets[span.start], offsets[span.end]});
      }
      const runtime::PredictedColumns columns(model_->network(), analyser_, sentences[first + s],
                                              analysis_, "en");
      for (const auto& row : build_rows(analysis_, columns, label_set().convention, options))
        add_pp(row, spans);
    });
  }
  return pps_;
}

// `spans` are by position, and the first is empty.
void Session::add_pp(const runtime::PPRow& row, std::span<const pparc_span> spans) {
  const auto span_of = [&](runtime::Extent words) {
    return pparc_span{spans[words.first].start, spans[words.last].end};
  };
  const runtime::Fact fact = row.fact.value_or(runtime::Fact());
  pps_.push_back({
      .head = spans[row.head],
      .preposition = spans[row.preposition()],
      .object = spans[row.object],
      .phrase = span_of(row.phrase),
      .relation = row.relation ? row.relation : "_",
      .probability = static_cast<float>(row.candidates.front().probability),
      .pp_probability = row.pp_probability,
      .subject = spans[fact.subject],
      .direct_object = spans[fact.direct_object],
      .negated = fact.is_negated ? *fact.is_negated : -1,
      .passive = fact.is_passive ? *fact.is_passive : -1,
  });
  details_.push_back({
      .role = row.meaning ? row.meaning->supersense->role : "",
      .supersense = row.meaning ? row.meaning->supersense->name : "",
      .role_probability = row.meaning ? row.meaning->role_probability : 0,
      .head_lemma = lemmas_.emplace_back(row.head_lemma).c_str(),
      .object_lemma = lemmas_.emplace_back(row.object_lemma).c_str(),
      .marker = span_of(row.marker),
      .subject_phrase = span_of(row.subject_phrase),
      .direct_object_phrase = span_of(row.direct_object_phrase),
  });
}

}  // namespace pparc::capi
