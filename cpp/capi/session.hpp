// One thread's work with a model, in the types of pparc.h. It throws; pparc.cpp does the catching.
#pragma once

#include <deque>
#include <memory>

#include "pparc.h"
#include "runtime/analyser.hpp"
#include "runtime/arc_features.hpp"
#include "runtime/file/model_file.hpp"
#include "runtime/rows/rows.hpp"

namespace pparc::capi {

struct Unsupported : std::runtime_error {
  using runtime_error::runtime_error;
};

class Session {
 public:
  using Words = std::span<const char* const>;

  explicit Session(std::shared_ptr<const runtime::StoredModel> model)
      : model_(std::move(model)), analyser_(model_->network()) {}

  // An empty code leaves the language open.
  void set_language(std::string_view code);

  // Each result lasts until the next call.
  std::span<const pparc_feature> features(Words words, unsigned flags);
  std::span<const pparc_arc> arcs(Words words, unsigned flags);
  std::span<const pparc_word> parse(Words words, bool with_morphology);
  std::span<const pparc_morphology> morphology();  // of the last parse, which must have had it
  std::span<const pparc_pp> attach(std::string_view text, bool with_lemmas);
  std::span<const pparc_pp_details> details() const { return details_; }  // of the last `attach`

 private:
  enum class Wanted { kPPs, kHeads, kTree, kMorphology };

  void require_english() const;
  void add_pp(const runtime::PPRow& row, std::span<const pparc_span> spans);
  void read(Words words);
  runtime::DecodingOptions options_for(Wanted wanted) const;
  void analyse(Wanted wanted);
  const runtime::LabelSet& label_set() const { return model_->network().label_set(); }
  runtime::Convention convention_for(unsigned flags) const;

  std::shared_ptr<const runtime::StoredModel> model_;
  runtime::Analyser analyser_;
  std::string language_;
  std::vector<runtime::InputWord> words_;
  runtime::Analysis analysis_;
  std::vector<runtime::ArcFeature> rows_;

  std::vector<pparc_feature> features_;
  std::vector<pparc_arc> arcs_;
  std::vector<pparc_word> tree_;
  std::vector<pparc_morphology> morphology_;
  std::vector<pparc_pp> pps_;
  std::vector<pparc_pp_details> details_;
  std::deque<std::string> lemmas_;  // to which `details_` point
};

}  // namespace pparc::capi
