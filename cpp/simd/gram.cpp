#include "simd/product.hpp"
#include "simd/tile.hpp"

namespace pparc {
namespace {

using namespace simd;

constexpr Index kGramDepth = 96;
constexpr Index kGramWidth = kPanelPackets * kLanes<double>;

// gram[i, j] += Σ slice[k, i] · slice[k, j], over one tile.
void add_gram_tile(const double* slice, Index depth, Index stride, Index i, Index j, double* gram) {
  constexpr int kSums = kTileRows * kPanelPackets;
  const auto column = [=](int s) { return j + s % kPanelPackets * kLanes<double>; };
  const auto entry = [=](int s) { return gram + (i + s / kPanelPackets) * stride + column(s); };
  PacketOf<double> sums[kSums];
  unrolled<kSums>([&](int s) { sums[s] = load(entry(s)); });
  for (const double* row = slice; depth > 0; --depth, row += stride) {
    unrolled<kSums>([&](int s) {
      sums[s] = pmadd(splat(row[i + s / kPanelPackets]), load(row + column(s)), sums[s]);
    });
  }
  unrolled<kSums>([&](int s) { store(entry(s), sums[s]); });
}

}  // namespace

std::vector<double> gram_matrix(ConstDense rows, const Poll& poll) {
  const Index n = rows.cols(), stride = gram_stride(n);
  std::vector<double> gram((n + kTileRows) * stride), slice(kGramDepth * stride);
  for (Index first = 0; first < rows.rows(); first += kGramDepth) {
    if (poll) poll(0);
    const Index depth = std::min(kGramDepth, rows.rows() - first);
    for (Index k = 0; k < depth; ++k) std::copy_n(row_of(rows, first + k), n, &slice[k * stride]);
    for (Index j = 0; j < n; j += kGramWidth) {
      for (Index i = j; i < n; i += kTileRows) {
        add_gram_tile(slice.data(), depth, stride, i, j, gram.data());
      }
    }
  }
  return gram;
}

}  // namespace pparc
