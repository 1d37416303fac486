#include "math/tape.hpp"

#include "simd/dropout.hpp"
#include "simd/product.hpp"
#include "simd/vector_ops.hpp"

namespace pparc {
namespace {

void scatter_grads(Node from, Node to, const Indices& rows) {
  for (Index i = 0; i < from.rows; ++i) simd::add(to.grad(rows[i]), from.grad(i), from.cols);
}

}  // namespace

Node Tape::variable(Index rows, Index cols) {
  Node node = constant(rows, cols);
  if (is_training()) node.grads = scratch.zeros(rows, cols).data();
  return node;
}

Node Tape::linear(Node input, Linear layer) {
  const Node output = variable(input.rows, layer.weights.cols);
  multiply(input.value(), parameters.factor(layer.weights), output.value(),
           parameters.row(layer.bias, 0));
  record([=, this] {
    add_product(input.value().transpose(), output.grad(), (*gradient)[layer.weights]);
    for (Index row = 0; row < output.rows; ++row) {
      simd::add(gradient->row(layer.bias, 0), output.grad(row), output.cols);
    }
    if (input.grads) {
      add_product(output.grad(), parameters[layer.weights].transpose(), input.grad());
    }
  });
  return output;
}

Node Tape::embed(ParameterBlock table, Indices rows) {
  const Node output = variable(std::ssize(rows), table.cols);
  std::fill_n(output.values, output.size(), 0.0f);
  return add_embedded(output, table, std::move(rows));
}

Node Tape::gather(Node source, Indices rows) {
  const Node output = variable(std::ssize(rows), source.cols);
  for (Index i = 0; i < output.rows; ++i) {
    std::copy_n(source.value(rows[i]), output.cols, output.value(i));
  }
  record([=, rows = std::move(rows)] { scatter_grads(output, source, rows); });
  return output;
}

Node Tape::join(const std::vector<Node>& parts) {
  Index cols = 0;
  for (const Node& part : parts) cols += part.cols;
  const Node output = variable(parts.front().rows, cols);
  for (Index row = 0; row < output.rows; ++row) {
    float* to = output.value(row);
    for (const Node& part : parts) to = std::copy_n(part.value(row), part.cols, to);
  }
  record([=] {
    for (Index row = 0; row < output.rows; ++row) {
      const float* from = output.grad(row);
      for (const Node& part : parts) {
        if (part.grads) simd::add(part.grad(row), from, part.cols);
        from += part.cols;
      }
    }
  });
  return output;
}

Node Tape::times(Node left, Node right) {
  const Node output = variable(left.rows, left.cols);
  output.value() = left.value().cwiseProduct(right.value());
  record([=] {
    left.grad() += output.grad().cwiseProduct(right.value());
    right.grad() += output.grad().cwiseProduct(left.value());
  });
  return output;
}

Node Tape::add_gathered(Node sum, Node source, Indices rows) {
  for (Index i = 0; i < sum.rows; ++i) simd::add(sum.value(i), source.value(rows[i]), sum.cols);
  record([=, rows = std::move(rows)] { scatter_grads(sum, source, rows); });
  return sum;
}

Node Tape::add_embedded(Node sum, ParameterBlock table, Indices rows) {
  for (Index i = 0; i < sum.rows; ++i) {
    if (rows[i] >= 0) simd::add(sum.value(i), parameters.row(table, rows[i]), table.cols);
  }
  record([=, this, rows = std::move(rows)] {
    for (Index i = 0; i < sum.rows; ++i) {
      if (rows[i] >= 0) simd::add(gradient->row(table, rows[i]), sum.grad(i), table.cols);
    }
  });
  return sum;
}

Node Tape::relu(Node node) {
  simd::relu(node.values, node.size());
  // A later dropout may have zeroed values too, but then it has zeroed their gradients as well.
  record([node] { simd::relu_backward(node.values, node.grads, node.size()); });
  return node;
}

Node Tape::dropout(Node node, float rate) {
  if (!is_training() || rate == 0) return node;
  const DropoutMask mask(rate, *random);
  mask.apply(node.values, node.size());
  if (node.grads) record([=] { mask.apply(node.grads, node.size()); });
  return node;
}

}  // namespace pparc
