// Matrices hold one item a row, so a layer is `inputs · weights`.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "math/prefetch.hpp"

namespace pparc {

using Index = Eigen::Index;
using Indices = std::vector<int32_t>;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Dense = Eigen::Map<Matrix>;
using ConstDense = Eigen::Map<const Matrix>;

inline constexpr Index kCacheLine = 16;  // floats

inline Index round_up(Index size, Index unit) { return (size + unit - 1) / unit * unit; }

// Equal keys keep their order.
template <class Key>
void sort_descending(Indices& items, Key key) {
  std::vector<std::pair<Index, Index>> keys;
  for (const int32_t item : items) keys.emplace_back(-key(item), std::ssize(keys));
  std::sort(keys.begin(), keys.end());
  const Indices before = items;
  for (size_t i = 0; i < keys.size(); ++i) items[i] = before[keys[i].second];
}

inline Indices range(Index begin, Index end) {
  Indices all(end - begin);
  std::iota(all.begin(), all.end(), static_cast<int32_t>(begin));
  return all;
}

inline float* row_of(Dense matrix, Index row) { return matrix.data() + row * matrix.cols(); }
inline const float* row_of(ConstDense matrix, Index row) {
  return matrix.data() + row * matrix.cols();
}

// One thread's temporary matrices. They last until `reset`, which keeps the memory for reuse.
class Scratch {
 public:
  // Takes back what was taken during its life, so that the next user finds it in the cache.
  class Scope {
   public:
    explicit Scope(Scratch& scratch)
        : scratch_(scratch), current_(scratch.current_), used_(scratch.used_) {}
    Scope(const Scope&) = delete;
    ~Scope() { scratch_.current_ = current_, scratch_.used_ = used_; }

   private:
    Scratch& scratch_;
    size_t current_;
    Index used_;
  };

  Dense take(Index rows, Index cols) {
    const Index size = round_up(rows * cols, kCacheLine);
    while (current_ < chunks_.size() && used_ + size > chunks_[current_].size)
      ++current_, used_ = 0;
    if (current_ == chunks_.size()) {
      const Index grown = std::max(size, kCacheLine << std::min<size_t>(11 + current_, 18));
      chunks_.push_back({std::unique_ptr<Line[]>(new Line[grown / kCacheLine]), grown});
    }
    used_ += size;
    return {reinterpret_cast<float*>(chunks_[current_].lines.get()) + used_ - size, rows, cols};
  }

  Dense zeros(Index rows, Index cols) {
    Dense matrix = take(rows, cols);
    std::fill_n(matrix.data(), matrix.size(), 0.0f);
    return matrix;
  }

  void reset() { current_ = used_ = 0; }

 private:
  struct alignas(64) Line {
    float values[kCacheLine];
  };
  struct Chunk {
    std::unique_ptr<Line[]> lines;
    Index size;
  };

  std::vector<Chunk> chunks_;
  size_t current_ = 0;
  Index used_ = 0;
};

}  // namespace pparc
