#include "simd/eigensolver.hpp"

#include <cmath>
#include <limits>

#include "simd/packet.hpp"
#include "simd/product.hpp"

namespace pparc {
namespace {

using namespace simd;

constexpr int kMostSweeps = 60;        // for one value; two or three are usual
constexpr double kNegligible = 1e-14;  // of the largest entry: the square of a float's precision
constexpr int kStripPackets = 4;
constexpr Index kStripWidth = kStripPackets * kWidth;
constexpr Index kDoubles = kLanes<double>;

// The functions below use each row up to the end of the packet that holds its diagonal.
Index diagonal_packet(Index row) { return row / kDoubles * kDoubles; }

// The change that one reflection makes to the matrix: it loses v wᵀ + w vᵀ.
struct RankTwo {
  const double *v, *w;
};

// Makes the change to the first `size` rows, and in the same pass adds matrix · x to `product`.
void change_and_multiply(Index size, double* __restrict matrix, Index stride, RankTwo change,
                         const double* x, double* __restrict product) {
  for (Index i = 0; i < size; ++i, matrix += stride) {
    const Index last = diagonal_packet(i);
    const auto own = splat(x[i]), a = splat(-change.v[i]), b = splat(-change.w[i]);
    const auto changed = [&](Index j) {
      const auto values =
          pmadd(a, load(change.w + j), pmadd(b, load(change.v + j), load(matrix + j)));
      store(matrix + j, values);
      return values;
    };
    auto sums = pmul(changed(last), load(x + last));
    for (Index j = 0; j < last; j += kDoubles) {
      const auto values = changed(j);
      sums = padd(sums, pmul(values, load(x + j)));
      store(product + j, pmadd(values, own, load(product + j)));
    }
    product[i] += predux(sums);
  }
}

double dot_of_doubles(const double* a, const double* b, Index size) {
  auto sums = splat(0.0);
  const Index whole = diagonal_packet(size);
  for (Index j = 0; j < whole; j += kDoubles) sums = pmadd(load(a + j), load(b + j), sums);
  return std::inner_product(a + whole, a + size, b + whole, predux(sums));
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

  const auto is_coupled = [&](Index k) { return std::abs(beside_[k]) > kNegligible; };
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

// From the last row up, a reflection clears each row to the left of the diagonal's neighbour. Each
// reaches the other rows in the next one's pass over the matrix.
void Eigensolver::tridiagonalise(std::vector<double>& matrix, const Poll& poll) {
  const Index stride = gram_stride(n_);
  std::vector<double> v(stride), w(stride), last_v(stride), last_w(stride);
  reflectors_.reserve(n_ * n_ / 2);
  for (Index i = n_ - 1; i >= 0; --i, v.swap(last_v), w.swap(last_w)) {
    if (poll) poll(0);
    double* const row = &matrix[i * stride];
    for (Index j = 0; j <= i; ++j) row[j] -= last_v[i] * last_w[j] + last_w[i] * last_v[j];
    diagonal_[i] = row[i];
    if (i == 0) break;
    const double norm = std::sqrt(dot_of_doubles(row, row, i));
    beside_[i - 1] = -std::copysign(norm, row[i - 1]);
    const double factor = norm < 1e-100 ? 0 : 1 / std::sqrt(norm * (norm + std::abs(row[i - 1])));
    for (Index j = 0; j < i; ++j) v[j] = factor * row[j];
    v[i - 1] -= factor * beside_[i - 1];
    v[i] = v[i + 1] = 0;
    reflectors_.insert(reflectors_.end(), v.begin(), v.begin() + i);

    std::ranges::fill(w, 0);
    change_and_multiply(i, matrix.data(), stride, {last_v.data(), last_w.data()}, v.data(),
                        w.data());
    const double half = dot_of_doubles(v.data(), w.data(), i) / 2;
    for (Index j = 0; j < i; ++j) w[j] -= half * v[j];
  }
}

// One QR step with Wilkinson's shift on rows `first` to `last`: each rotation chases the bulge that
// the one before has left.
void Eigensolver::sweep(Index first, Index last) {
  const double half = (diagonal_[last - 1] - diagonal_[last]) / 2, corner = beside_[last - 1];
  const double shift =
      diagonal_[last] - corner * corner / (half + std::copysign(std::hypot(half, corner), half));
  double x = diagonal_[first] - shift, bulge = beside_[first];
  Index k = first;
  for (; k < last && std::abs(bulge) > 1e-150; ++k) {
    // The root and the quotient do not wait for each other.
    const double square = x * x + bulge * bulge, radius = std::sqrt(square), inverse = 1 / square;
    const double c = x * inverse * radius, s = bulge * inverse * radius;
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

void Eigensolver::write_vectors(std::span<const int32_t> chosen, Index first, Dense vectors) const {
  Scratch scratch;
  for (Index column = first; column < first + kColumnMultiple && column < std::ssize(chosen);
       column += kStripWidth) {
    scratch.reset();
    float* const strip = scratch.zeros(n_, kStripWidth).data();
    for (Index j = 0; j < kStripWidth && column + j < std::ssize(chosen); ++j) {
      strip[chosen[column + j] * kStripWidth + j] = 1;
    }
    rotate(strip, chosen[column]);
    reflect(strip);
    for (Index i = 0; i < n_; ++i) {
      std::copy_n(strip + i * kStripWidth, kStripWidth, row_of(vectors, i) + column);
    }
  }
}

void Eigensolver::reflect(float* strip) const {
  const float* v = reflectors_.data() + reflectors_.size();
  for (Index size = 1; size < n_; ++size) {
    v -= size;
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

void Eigensolver::rotate(float* strip, Index top) const {
  const Rotation* end = rotations_.data() + rotations_.size();
  for (auto sweep = sweeps_.rbegin(); sweep != sweeps_.rend(); end -= sweep++->count) {
    if (sweep->first + sweep->count < top) continue;
    top = std::min(top, sweep->first);
    float* row = strip + (sweep->first + sweep->count) * kStripWidth;
    Packet lower[kStripPackets];
    unrolled<kStripPackets>([&](int p) { lower[p] = load(row + p * kWidth); });
    for (Index k = 1; k <= sweep->count; ++k, row -= kStripWidth) {
      const Packet c = splat(end[-k].cosine), s = splat(end[-k].sine),
                   minus_s = splat(-end[-k].sine);
      unrolled<kStripPackets>([&](int p) {
        const Packet upper = load(row - kStripWidth + p * kWidth);
        store(row + p * kWidth, pmadd(c, lower[p], pmul(s, upper)));
        lower[p] = pmadd(minus_s, lower[p], pmul(c, upper));
      });
    }
    unrolled<kStripPackets>([&](int p) { store(row + p * kWidth, lower[p]); });
  }
}

}  // namespace pparc
