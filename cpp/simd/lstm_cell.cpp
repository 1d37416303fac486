#include "simd/lstm_cell.hpp"

#include "simd/packet.hpp"

namespace pparc::simd {

void lstm_forward(Index n, const float* inputs, const float* next_inputs, const float* old_cell,
                  float* gates, float* cell, float* output) {
  const Packet half = splat(0.5f);
  const auto sum = [=](Index i) {
    prefetch(next_inputs + i);
    return padd(load(gates + i), load(inputs + i));
  };
  for (Index i = 0; i < 3 * n; i += kWidth) {
    store(gates + i, pmadd(ptanh(pmul(sum(i), half)), half, half));  // the sigmoid
  }
  for (Index i = 3 * n; i < 4 * n; i += kWidth) store(gates + i, ptanh(sum(i)));
  for (Index i = 0; i < n; i += kWidth) {
    const Packet added = pmul(load(gates + i), load(gates + 3 * n + i));
    store(cell + i, pmadd(load(gates + n + i), load(old_cell + i), added));
    store(output + i, pmul(load(gates + 2 * n + i), ptanh(load(cell + i))));
  }
}

void lstm_backward(Index n, const float* from_above, const float* from_later, const float* old_cell,
                   const float* cell, float* gates, float* cell_grad) {
  const Packet one = splat(1.f);
  const auto through_sigmoid = [&](Packet grad, Packet y) {
    return pmul(grad, pmul(y, psub(one, y)));
  };
  const auto through_tanh = [&](Packet grad, Packet y) {
    return pmul(grad, psub(one, pmul(y, y)));
  };
  for (Index i = 0; i < n; i += kWidth) {
    const Packet in = load(gates + i), forget = load(gates + n + i);
    const Packet out = load(gates + 2 * n + i), candidate = load(gates + 3 * n + i);
    const Packet squashed = ptanh(load(cell + i));
    const Packet output_grad = padd(load(from_above + i), load(from_later + i));
    const Packet grad = padd(load(cell_grad + i), through_tanh(pmul(output_grad, out), squashed));
    store(gates + i, through_sigmoid(pmul(grad, candidate), in));
    store(gates + n + i, through_sigmoid(pmul(grad, load(old_cell + i)), forget));
    store(gates + 2 * n + i, through_sigmoid(pmul(output_grad, squashed), out));
    store(gates + 3 * n + i, through_tanh(pmul(grad, in), candidate));
    store(cell_grad + i, pmul(grad, forget));
  }
}

}  // namespace pparc::simd
