#include "kmeans/bands.hpp"

#include <numeric>

#include "kmeans/plus_plus.hpp"

namespace protosom {

using simd::kBands;

bool Bands::pay_for(MatrixView centers) {
  return centers.rows >= 8 * kBands && centers.cols >= 32 && centers.rows * centers.cols >= 65'536;
}

Bands::Bands(Index n_rows, MatrixView centers, const Context& context)
    : order_(centers.rows),
      band_of_(centers.rows),
      own_clocks_(centers.rows),
      band_clocks_(kBands),
      expiries_(n_rows, kBands) {
  Random random(0);
  const Rows points(centers);
  regions_ = nearest(points, place_plus_plus(points, kBands, random, context), {}, context).best;
  std::iota(order_.begin(), order_.end(), 0);
  std::sort(order_.begin(), order_.end(), [&](Label a, Label b) {
    return std::pair(regions_[a], a) < std::pair(regions_[b], b);
  });
}

void Bands::advance(const std::vector<double>& moves, const Codebook& codebook) {
  double largest[kBands] = {};
  for (std::size_t k = 0; k < moves.size(); ++k) {
    band_of_[k] = codebook.band(k);
    own_clocks_[k] = later(own_clocks_[k], moves[k]);
    largest[band_of_[k]] = std::max(largest[band_of_[k]], moves[k]);
  }
  for (Index b = 0; b < kBands; ++b) band_clocks_[b] = later(band_clocks_[b], largest[b]);
}

void Bands::gather_alike(Index* rows, Index count, const Label* labels) const {
  std::vector<Index> by_region[kBands];
  for (Index i = 0; i < count; ++i) by_region[regions_[labels[rows[i]]]].push_back(rows[i]);
  for (const auto& alike : by_region) rows = std::copy(alike.begin(), alike.end(), rows);
}

std::uint32_t Bands::safe_to_skip(const Index* rows, Index count, const Label* labels) const {
  std::uint32_t needed = 0;
  for (Index i = 0; i < count; ++i) {
    const Label label = labels[rows[i]];
    needed |= 1U << band_of_[label];
    for (Index b = 0; b < kBands; ++b)
      needed |= std::uint32_t{expiries_[rows[i]][b] <= own_clocks_[label] + band_clocks_[b]} << b;
  }
  return ~needed;
}

double Bands::renew(Index row, Label previous, Label best, const Leads& leads, Index place) {
  double least = kInfinity;
  for (Index b = 0; b < kBands; ++b) {
    double& expiry = expiries_[row][b];
    // What is left of a lead over the previous centre holds for a nearer one too.
    const double lead = (leads.skipped >> b & 1) != 0
                            ? expiry - own_clocks_[previous] - band_clocks_[b]
                            : leads.over_band(b, place);
    expiry = lead + own_clocks_[best] + band_clocks_[b];
    least = std::min(least, lead);
  }
  return least;
}

}  // namespace protosom
