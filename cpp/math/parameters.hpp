// A model's parameters are one flat array that Python owns; a Layout names its matrices.
#pragma once

#include <string>

#include "simd/product.hpp"

namespace pparc {

struct ParameterBlock {
  Index offset = 0, rows = 0, cols = 0;
  Index first_row = -1;  // of a table: its first row's number among the rows of all tables
  Index number = 0;      // in its layout
  Index period = 0;      // of a sharded matrix

  bool is_table() const { return first_row >= 0; }
  bool is_sharded() const { return period > 0; }
  Index size() const { return rows * cols; }
};

class Layout {
 public:
  ParameterBlock matrix(std::string name, Index rows, Index cols) {
    return add(std::move(name), {size_, rows, cols});
  }

  // A matrix of which a batch reads few rows. Only those are updated.
  ParameterBlock table(std::string name, Index rows, Index cols) {
    table_rows_ += rows;
    return add(std::move(name), {size_, rows, cols, table_rows_ - rows});
  }

  // A matrix whose gradient threads divide, so that it needs no summing: of each `period` rows,
  // a thread computes its `ThreadGroup::share` for the whole batch, and overwrites the last step's.
  ParameterBlock sharded(std::string name, Index rows, Index cols, Index period) {
    return add(std::move(name), {.offset = size_, .rows = rows, .cols = cols, .period = period});
  }

  const std::vector<ParameterBlock>& blocks() const { return blocks_; }
  const std::vector<std::string>& names() const { return names_; }
  Index size() const { return size_; }
  Index table_rows() const { return table_rows_; }

 private:
  ParameterBlock add(std::string name, ParameterBlock block) {
    names_.push_back(std::move(name));
    size_ += block.size();
    block.number = std::ssize(blocks_);
    return blocks_.emplace_back(block);
  }

  std::vector<ParameterBlock> blocks_;
  std::vector<std::string> names_;
  Index size_ = 0, table_rows_ = 0;
};

struct Parameters {
  ConstDense operator[](ParameterBlock block) const {
    return {data + block.offset, block.rows, block.cols};
  }
  const float* row(ParameterBlock block, Index row) const {
    return data + block.offset + row * block.cols;
  }
  Factor factor(ParameterBlock block) const {
    return factors ? factors[block.number] : (*this)[block];
  }

  const float* data;
  const Factor* factors = nullptr;  // from `PackedParameters`
};

// Every matrix of parameters that will not change again, packed.
class PackedParameters {
 public:
  PackedParameters(const Layout& layout, Parameters parameters) {
    for (const ParameterBlock& block : layout.blocks()) {
      const Factor factor = parameters[block];
      factors_.push_back(block.is_table() ? factor : packed(factor, panels_));
    }
  }

  const Factor* factors() const { return factors_.data(); }

 private:
  Scratch panels_;
  std::vector<Factor> factors_;
};

// One thread's sums, laid out like the parameters.
class Gradient {
 public:
  explicit Gradient(const Layout& layout) : values_(layout.size()), touched_(layout.table_rows()) {}

  Dense operator[](ParameterBlock block) { return {data() + block.offset, block.rows, block.cols}; }

  float* row(ParameterBlock block, Index row) {
    if (block.is_table()) touched_[block.first_row + row] = 1;
    return data() + block.offset + row * block.cols;
  }

  float* data() { return values_.data(); }
  uint8_t* touched(ParameterBlock table) { return touched_.data() + table.first_row; }

 private:
  std::vector<float> values_;
  std::vector<uint8_t> touched_;
};

}  // namespace pparc
