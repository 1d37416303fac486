// Reverse-mode differentiation over matrices. Each operation computes its value at once and, when
// training, records how to pass gradients back. All memory comes from one Scratch.
#pragma once

#include <functional>

#include "math/parameters.hpp"
#include "math/random.hpp"

namespace pparc {

struct Node {
  Dense value() const { return {values, rows, cols}; }
  Dense grad() const { return {grads, rows, cols}; }
  float* value(Index row) const { return values + row * cols; }
  float* grad(Index row) const { return grads + row * cols; }
  Index size() const { return rows * cols; }

  float* values;
  float* grads;  // null for a constant, and when scoring
  Index rows, cols;
};

struct Linear {
  Linear() = default;
  Linear(Layout& layout, const std::string& name, Index inputs, Index outputs)
      : weights(layout.matrix(name, inputs, outputs)),
        bias(layout.matrix(name + "_bias", 1, outputs)) {}

  ParameterBlock weights, bias;
};

class Tape {
 public:
  // Without a gradient, the tape only computes, and dropout is off.
  Tape(Parameters parameters, Scratch& scratch, Gradient* gradient = nullptr,
       Random* random = nullptr)
      : parameters(parameters), scratch(scratch), gradient(gradient), random(random) {}

  bool is_training() const { return gradient != nullptr; }

  Node constant(Index rows, Index cols) {
    return {scratch.take(rows, cols).data(), {}, rows, cols};
  }
  Node variable(Index rows, Index cols);

  template <class Step>
  void record(Step&& step) {
    if (is_training()) steps_.emplace_back(std::forward<Step>(step));
  }

  void backward() {
    for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
  }

  Node linear(Node input, Linear layer);
  Node embed(ParameterBlock table, Indices rows);  // row -1 is zeros
  Node gather(Node source, Indices rows);
  Node join(const std::vector<Node>& parts);  // side by side
  Node times(Node left, Node right);          // elementwise

  // These overwrite their first argument, which nothing else may have read.
  Node add_gathered(Node sum, Node source, Indices rows);
  Node add_embedded(Node sum, ParameterBlock table, Indices rows);
  Node relu(Node node);
  Node dropout(Node node, float rate);

  const Parameters parameters;
  Scratch& scratch;
  Gradient* const gradient;
  Random* const random;

 private:
  std::vector<std::function<void()>> steps_;
};

}  // namespace pparc
