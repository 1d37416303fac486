#include "math/eigensolver.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <limits>

namespace pparc {
namespace {

constexpr int kMostSweeps = 60;  // for one value; two or three are usual

void rotate(float* __restrict upper, float* __restrict lower, Index size, float cosine,
            float sine) {
  for (Index i = 0; i < size; ++i) {
    const float a = upper[i], b = lower[i];
    upper[i] = cosine * a + sine * b;
    lower[i] = cosine * b - sine * a;
  }
}

// One implicit QR step with Wilkinson's shift on rows `first` to `last` of a tridiagonal matrix:
// each rotation chases the bulge that the one before has left.
void sweep(Eigen::VectorXd& diagonal, Eigen::VectorXd& beside, Index first, Index last,
           Matrix& vectors) {
  const double half = (diagonal[last - 1] - diagonal[last]) / 2, corner = beside[last - 1];
  const double shift =
      diagonal[last] - corner * corner / (half + std::copysign(std::hypot(half, corner), half));
  double x = diagonal[first] - shift, bulge = beside[first];
  for (Index k = first; k < last && bulge != 0; ++k) {
    const double radius = std::sqrt(x * x + bulge * bulge), c = x / radius, s = bulge / radius;
    if (k > first) beside[k - 1] = radius;
    const double a = diagonal[k], b = beside[k], d = diagonal[k + 1];
    diagonal[k] = c * c * a + 2 * c * s * b + s * s * d;
    diagonal[k + 1] = s * s * a - 2 * c * s * b + c * c * d;
    x = beside[k] = c * s * (d - a) + (c * c - s * s) * b;
    if (k + 1 < last) {
      bulge = s * beside[k + 1];
      beside[k + 1] *= c;
    }
    rotate(&vectors(k, 0), &vectors(k + 1, 0), vectors.cols(), static_cast<float>(c),
           static_cast<float>(s));
  }
}

}  // namespace

Spectrum spectrum_of(const Eigen::MatrixXd& symmetric) {
  const double scale =
      std::max(symmetric.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  const Eigen::Tridiagonalization<Eigen::MatrixXd> reduced(symmetric / scale);
  Eigen::VectorXd diagonal = reduced.diagonal(), beside = reduced.subDiagonal();

  const Eigen::MatrixXf reflectors = reduced.packedMatrix().cast<float>();
  const Eigen::VectorXf factors = reduced.householderCoefficients().cast<float>();
  const Eigen::MatrixXf basis =
      Eigen::householderSequence(reflectors, factors).setLength(beside.size()).setShift(1);
  Matrix vectors = basis.transpose();

  const auto is_coupled = [&](Index k) {
    return std::abs(beside[k]) > std::numeric_limits<double>::epsilon();
  };
  for (Index last = beside.size(); last > 0; --last) {
    for (int sweeps = 0; sweeps < kMostSweeps && is_coupled(last - 1); ++sweeps) {
      Index first = last - 1;
      while (first > 0 && is_coupled(first - 1)) --first;
      sweep(diagonal, beside, first, last, vectors);
    }
  }
  return {scale * diagonal, std::move(vectors)};
}

}  // namespace pparc
