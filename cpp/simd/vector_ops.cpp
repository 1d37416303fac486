#include "simd/vector_ops.hpp"

#include "simd/packet.hpp"

namespace pparc::simd {

float dot(const float* a, const float* b, Index size) {
  Packet sums = splat(0.f);
  for_each_packet(
      size, [&](Index i, auto lanes) { sums = pmadd(lanes.load(a + i), lanes.load(b + i), sums); });
  return predux(sums);
}

bool is_finite(const float* values, Index size) {
  Packet sums = splat(0.f);
  for_each_packet(
      size, [&](Index i, auto lanes) { sums = pmadd(lanes.load(values + i), splat(0.f), sums); });
  return predux(sums) == 0;
}

void add(float* to, const float* from, Index size, float factor) {
  for_each_packet(size, [=](Index i, auto lanes) {
    lanes.store(to + i, pmadd(splat(factor), lanes.load(from + i), lanes.load(to + i)));
  });
}

void scale(float* values, Index size, float factor) {
  for_each_packet(size, [=](Index i, auto lanes) {
    lanes.store(values + i, pmul(splat(factor), lanes.load(values + i)));
  });
}

void tanh(float* values, Index size) {
  for_each_packet(
      size, [=](Index i, auto lanes) { lanes.store(values + i, ptanh(lanes.load(values + i))); });
}

void relu(float* values, Index size) {
  for_each_packet(size, [=](Index i, auto lanes) {
    lanes.store(values + i, Eigen::internal::pmax(lanes.load(values + i), splat(0.f)));
  });
}

void tanh_backward(const float* output, const float* grad, float factor, float* to, Index size) {
  for_each_packet(size, [=](Index i, auto lanes) {
    const Packet y = lanes.load(output + i), outer = pmul(splat(factor), lanes.load(grad + i));
    lanes.store(to + i, pmul(outer, psub(splat(1.f), pmul(y, y))));
  });
}

void relu_backward(const float* output, float* grad, Index size) {
  for_each_packet(size, [=](Index i, auto lanes) {
    const Packet is_active = Eigen::internal::pcmp_lt(splat(0.f), lanes.load(output + i));
    lanes.store(grad + i, Eigen::internal::pand(is_active, lanes.load(grad + i)));
  });
}

}  // namespace pparc::simd
