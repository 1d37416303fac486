#include <algorithm>
#include <bit>

#include "runtime/subwords/algorithms.hpp"

namespace pparc::runtime::subwords {
namespace {

constexpr char32_t kSpaceMark = 0x2581;
constexpr std::string_view kSpaceMarkBytes = "\xE2\x96\x81";
constexpr double kUnknownPenalty = 10;

// Scores keep all their 64 bits, since the last of them decide between cuts such as "1 11" and
// "11 1".
std::vector<double> read_scores(const NamedArrays& arrays, int32_t size) {
  const auto halves = arrays.integers("subwords.scores", int64_t{2} * size);
  std::vector<double> scores(size);
  for (size_t id = 0; id < scores.size(); ++id) {
    const uint64_t low = uint32_t(halves[2 * id]), high = uint32_t(halves[2 * id + 1]);
    scores[id] = std::bit_cast<double>(high << 32 | low);
  }
  return scores;
}

}  // namespace

Unigram::Unigram(const NamedArrays& arrays, int32_t size)
    : vocabulary_(read_vocabulary(arrays, size)),
      scores_(read_scores(arrays, size)),
      unknown_score_(std::ranges::min(scores_) - kUnknownPenalty),
      unknown_(read_id(arrays, "subwords.unknown", size)),
      splits_at_whitespace_(arrays.integers("subwords.splits_at_whitespace", 1)[0] != 0) {}

// Each token begins with the mark that stands for a space.
void Unigram::cut(std::string_view text, const CharacterTable& characters, size_t enough,
                  Scratch& scratch) const {
  const auto is_dropped = [&](Character c) { return splits_at_whitespace_ && c.is(kSpace); };
  const auto is_mark = [](Character c) { return c.code == ' ' || c.code == kSpaceMark; };
  while (!text.empty() && scratch.ids.size() < enough) {
    const Character first = characters.first(text);
    if (is_dropped(first) || is_mark(first)) text.remove_prefix(first.size);
    if (is_dropped(first)) continue;
    size_t size = 0;
    while (size < text.size()) {
      const Character next = characters.first(text.substr(size));
      if (is_dropped(next) || is_mark(next)) break;
      size += next.size;
    }
    scratch.token.assign(kSpaceMarkBytes).append(text.substr(0, size));
    text.remove_prefix(size);
    cut_token(characters, scratch);
  }
}

// This is Viterbi's algorithm. Of two paths with one score, that with the longer last subword wins.
void Unigram::cut_token(const CharacterTable& characters, Scratch& scratch) const {
  const std::string_view token = scratch.token;
  auto& paths = scratch.paths;
  paths.assign(token.size() + 1, {0, -1, unknown_});
  for (size_t start = 0; start < token.size();) {
    const auto extend = [&](size_t size, int32_t id, double score) {
      Scratch::Path& path = paths[start + size];
      score += paths[start].score;
      if (path.start < 0 || score > path.score) path = {score, static_cast<int32_t>(start), id};
    };
    const size_t character_size = characters.first(token.substr(start)).size;
    bool is_known = false;
    vocabulary_.for_each_prefix(token.substr(start), [&](size_t size, int32_t id) {
      extend(size, id, scores_[id]);
      is_known |= size == character_size;
    });
    if (!is_known) extend(character_size, unknown_, unknown_score_);
    start += character_size;
  }

  auto& ids = scratch.ids;
  const auto before = std::ssize(ids);
  for (auto end = std::ssize(token); end > 0; end = paths[end].start) {
    const bool repeats_unknown =
        paths[end].id == unknown_ && std::ssize(ids) > before && ids.back() == unknown_;
    if (!repeats_unknown) ids.push_back(paths[end].id);
  }
  std::reverse(ids.begin() + before, ids.end());
}

}  // namespace pparc::runtime::subwords
