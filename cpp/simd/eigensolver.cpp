#include "simd/eigensolver.hpp"

#include <cmath>
#include <limits>

#include "simd/packet.hpp"
#include "simd/product.hpp"

namespace pparc {
namespace {

using namespace simd;

constexpr int kMostSweeps = 60;  // for one value; two or three are usual
constexpr int kStripPackets = 4;
constexpr Index kStripWidth = kStripPackets * kWidth;
constexpr Index kDoubles = kLanes<double>;

// The two functions below use each row up to the end of the packet that holds its diagonal.
Index diagonal_packet(Index row) { return row / kDoubles * kDoubles; }

// product += matrix · v, over the first `size` rows.
void symmetric_product(Index size, const double* matrix, Index stride, const double* v,
                       double* product) {
  for (Index i = 0; i < size; ++i, matrix += stride) {
    const Index last = diagonal_packet(i);
    const auto own = splat(v[i]);
    auto sums = pmul(load(matrix + last), load(v + last));
    for (Index j = 0; j < last; j += kDoubles) {
      sums = pmadd(load(matrix + j), load(v + j), sums);
      store(product + j, pmadd(load(matrix + j), own, load(product + j)));
    }
    product[i] += predux(sums);
  }
}

// matrix −= v wᵀ + w vᵀ
void subtract_rank_two(Index size, double* matrix, Index stride, const double* v, const double* w) {
  for (Index i = 0; i < size; ++i, matrix += stride) {
    const auto a = splat(-v[i]), b = splat(-w[i]);
    for (Index j = 0; j <= i; j += kDoubles) {
      store(matrix + j, pmadd(a, load(w + j), pmadd(b, load(v + j), load(matrix + j))));
    }
  }
}

}  // namespace

Eigensolver::Eigensolver(std::vector<double> lower, Index n, const Poll& poll)
    : n_(n), diagonal_(n), beside_(n) {
  const Index stride = gram_stride(n);
  double scale = std::numeric_limits<double>::min();
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j) scale = std::max(scale, std::abs(lower[i * stride + j]));
  }
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j) lower[i * stride + j] /= scale;
    for (Index j = diagonal_packet(i); j < i; ++j) lower[j * stride + i] = lower[i * stride + j];
  }
  tridiagonalise(lower, poll);

  const auto is_coupled = [&](Index k) {
    return std::abs(beside_[k]) > std::numeric_limits<double>::epsilon();
  };
  rotations_.reserve(n * n);
  for (Index last = n - 1; last > 0; --last) {
    if (poll) poll(0);
    for (int sweeps = 0; sweeps < kMostSweeps && is_coupled(last - 1); ++sweeps) {
      Index first = last - 1;
      while (first > 0 && is_coupled(first - 1)) --first;
      sweep(first, last);
    }
  }
  for (double& value : diagonal_) value *= scale;
}

// From the last row up, a reflection clears each row to the left of the diagonal's neighbour.
void Eigensolver::tridiagonalise(std::vector<double>& matrix, const Poll& poll) {
  const Index stride = gram_stride(n_);
  std::vector<double> v(stride), w(stride);
  reflectors_.reserve(n_ * n_ / 2);
  for (Index i = n_ - 1; i > 0; --i) {
    if (poll) poll(0);
    const double* row = &matrix[i * stride];
    const double norm = std::sqrt(std::inner_product(row, row + i, row, 0.0));
    diagonal_[i] = row[i];
    beside_[i - 1] = -std::copysign(norm, row[i - 1]);
    const double factor = norm < 1e-100 ? 0 : 1 / std::sqrt(norm * (norm + std::abs(row[i - 1])));
    for (Index j = 0; j < i; ++j) v[j] = factor * row[j];
    v[i - 1] -= factor * beside_[i - 1];
    v[i] = 0;
    reflectors_.insert(reflectors_.end(), v.begin(), v.begin() + i);

    std::ranges::fill(w, 0);
    symmetric_product(i, matrix.data(), stride, v.data(), w.data());
    const double half = std::inner_product(v.begin(), v.begin() + i, w.begin(), 0.0) / 2;
    for (Index j = 0; j < i; ++j) w[j] -= half * v[j];
    subtract_rank_two(i, matrix.data(), stride, v.data(), w.data());
  }
  diagonal_[0] = matrix[0];
}

// One QR step with Wilkinson's shift on rows `first` to `last`: each rotation chases the bulge that
// the one before has left.
void Eigensolver::sweep(Index first, Index last) {
  const double half = (diagonal_[last - 1] - diagonal_[last]) / 2, corner = beside_[last - 1];
  const double shift =
      diagonal_[last] - corner * corner / (half + std::copysign(std::hypot(half, corner), half));
  double x = diagonal_[first] - shift, bulge = beside_[first];
  Index k = first;
  for (; k < last && bulge != 0; ++k) {
    const double radius = std::sqrt(x * x + bulge * bulge), c = x / radius, s = bulge / radius;
    if (k > first) beside_[k - 1] = radius;
    const double a = diagonal_[k], b = beside_[k], d = diagonal_[k + 1];
    diagonal_[k] = c * c * a + 2 * c * s * b + s * s * d;
    diagonal_[k + 1] = s * s * a - 2 * c * s * b + c * c * d;
    x = beside_[k] = c * s * (d - a) + (c * c - s * s) * b;
    if (k + 1 < last) {
      bulge = s * beside_[k + 1];
      beside_[k + 1] *= c;
    }
    rotations_.push_back({static_cast<float>(c), static_cast<float>(s)});
  }
  sweeps_.push_back({first, k - first});
}

void Eigensolver::write_vectors(Index first, Dense vectors) const {
  Scratch scratch;
  for (Index column = first; column < first + kColumnMultiple; column += kStripWidth) {
    scratch.reset();
    float* const strip = scratch.zeros(n_, kStripWidth).data();
    for (Index j = 0; j < kStripWidth && column + j < n_; ++j) {
      strip[(column + j) * kStripWidth + j] = 1;
    }
    reflect(strip);
    rotate(strip);
    for (Index i = 0; i < n_; ++i) {
      std::copy_n(strip + i * kStripWidth, kStripWidth, row_of(vectors, i) + column);
    }
  }
}

void Eigensolver::reflect(float* strip) const {
  const float* v = reflectors_.data();
  for (Index size = n_ - 1; size > 0; v += size--) {
    Packet sums[kStripPackets];
    unrolled<kStripPackets>([&](int p) { sums[p] = splat(0.f); });
    for (Index i = 0; i < size; ++i) {
      const float* row = strip + i * kStripWidth;
      unrolled<kStripPackets>(
          [&](int p) { sums[p] = pmadd(splat(v[i]), load(row + p * kWidth), sums[p]); });
    }
    for (Index i = 0; i < size; ++i) {
      float* row = strip + i * kStripWidth;
      const Packet factor = splat(-v[i]);
      unrolled<kStripPackets>(
          [&](int p) { store(row + p * kWidth, pmadd(factor, sums[p], load(row + p * kWidth))); });
    }
  }
}

void Eigensolver::rotate(float* strip) const {
  const Rotation* rotation = rotations_.data();
  for (const Sweep& sweep : sweeps_) {
    float* row = strip + sweep.first * kStripWidth;
    Packet upper[kStripPackets];
    unrolled<kStripPackets>([&](int p) { upper[p] = load(row + p * kWidth); });
    for (Index k = 0; k < sweep.count; ++k, ++rotation, row += kStripWidth) {
      const Packet c = splat(rotation->cosine), s = splat(rotation->sine);
      const Packet minus_s = splat(-rotation->sine);
      unrolled<kStripPackets>([&](int p) {
        const Packet lower = load(row + kStripWidth + p * kWidth);
        store(row + p * kWidth, pmadd(c, upper[p], pmul(s, lower)));
        upper[p] = pmadd(minus_s, upper[p], pmul(c, lower));
      });
    }
    unrolled<kStripPackets>([&](int p) { store(row + p * kWidth, upper[p]); });
  }
}

}  // namespace pparc
