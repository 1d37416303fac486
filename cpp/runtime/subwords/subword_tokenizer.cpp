#include "runtime/subwords/subword_tokenizer.hpp"

#include <algorithm>

namespace pparc::runtime {

SubwordTokenizer::SubwordTokenizer(const NamedArrays& arrays)
    : size_(arrays.integers("subwords.size", 1)[0]),
      opening_(subwords::read_id(arrays, "subwords.opening", size_)),
      closing_(subwords::read_id(arrays, "subwords.closing", size_)),
      characters_(arrays),
      normaliser_(arrays),
      algorithm_(read_algorithm(arrays, size_)) {}

SubwordTokenizer::Algorithm SubwordTokenizer::read_algorithm(const NamedArrays& arrays,
                                                             int32_t size) {
  if (arrays.has("subwords.merges")) return subwords::BytePairs(arrays, size);
  if (arrays.has("subwords.scores")) return subwords::Unigram(arrays, size);
  return subwords::WordPiece(arrays, size);
}

WordSubwords SubwordTokenizer::cut(std::string_view word, Workspace& workspace) const {
  const std::string_view text = normaliser_.normalise(word, characters_, workspace.normaliser);
  std::vector<int32_t>& ids = workspace.algorithm.ids;
  ids.clear();
  std::visit(
      [&](const auto& algorithm) {
        algorithm.cut(text, characters_, kMostSubwords, workspace.algorithm);
      },
      algorithm_);
  if (ids.empty()) ids.push_back(closing_);
  WordSubwords result{{}, std::min(int(ids.size()), kMostSubwords), characters_.casing(word)};
  for (int i = 0; i < kMostSubwords; ++i) result.ids[i] = i < result.count ? ids[i] : -1;
  return result;
}

}  // namespace pparc::runtime
