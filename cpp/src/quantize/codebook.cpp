#include "quantize/codebook.hpp"

#include <algorithm>
#include <cmath>

#include "quantize/metric.hpp"
#include "support/arithmetic.hpp"
#include "support/borrowed.hpp"

namespace protosom {
namespace {

using simd::kTileSide;
using simd::kTileUnits;

constexpr Index kFewestRowsToPack = 8;
constexpr Index kWidestFiltered = 100'000;  // The filters' bounds take width * 2^-24 to be small.
constexpr double kSmallestExtent = 1e-120;  // Below it, the plain scan's squares underflow.
// With less to score, rounding the rows and the longer shortlists cost more than they save.
constexpr Index kNarrowestCoarse = 6;
constexpr Index kFewestCoarse = 32;

}  // namespace

Codebook::Codebook(MatrixView prototypes, Metric metric, const Rows& rows)
    : prototypes_(as_compared(prototypes, rows.width, metric)), metric_(metric) {
  require_table(rows);
  if (rows.count < kFewestRowsToPack || rows.width > kWidestFiltered || !choose_frame()) return;
  packed_.width = rows.width;
  choose_sides();
  pack_fine();
  if (metric != Metric::manhattan && rows.width >= kNarrowestCoarse &&
      prototypes.rows >= kFewestCoarse)
    pack_coarse();
}

double Codebook::cycles_per_row() const {
  return 10 + static_cast<double>(prototypes_.cols + 2) * (3 + prototypes_.rows / 16.0);
}

// Centring keeps offsets out of the rounding error; scaling keeps any unit within float's range.
bool Codebook::choose_frame() {
  const Index count = prototypes_.rows;
  const Index width = prototypes_.cols;
  center_.assign(width, 0);
  for (Index k = 0; k < count; ++k)
    for (Index j = 0; j < width; ++j) center_[j] += prototypes_[k][j];
  for (double& sum : center_) sum /= static_cast<double>(count);

  std::vector<double> extents(width);
  for (Index k = 0; k < count; ++k)
    for (Index j = 0; j < width; ++j)
      extents[j] = std::max(extents[j], std::abs(prototypes_[k][j] - center_[j]));
  const double extent = *std::max_element(extents.begin(), extents.end());
  if (extent < kSmallestExtent) return false;
  packed_.center = center_.data();
  packed_.scale = std::ldexp(1.0, -std::ilogb(extent));
  return true;
}

// A nearly square table with little padding: a group or a place costs about as much as a prototype.
void Codebook::choose_sides() {
  const auto cost = [](Index groups, Index places) { return groups * places + groups + places; };
  const Index side = round_up(std::llround(std::sqrt(prototypes_.rows)), kTileSide);
  for (Index places = side; places <= 2 * side; places += kTileSide) {
    const Index groups = round_up(divide_up(prototypes_.rows, places), kTileSide);
    if (places > side && cost(groups, places) >= cost(packed_.groups, packed_.places)) continue;
    packed_.groups = groups;
    packed_.places = places;
  }
}

Index Codebook::slot(Index k) const {
  const Index group = k / packed_.places;
  const Index place = k % packed_.places;
  const Index tile = (group / kTileSide * packed_.places + place) / kTileSide;
  return tile * kTileUnits + group % kTileSide * kTileSide + place % kTileSide;
}

void Codebook::pack_fine() {
  const Index width = prototypes_.cols;
  const Index padded = packed_.groups * packed_.places;
  fine_.resize(padded * width);
  fine_bias_.assign(padded, static_cast<float>(kInfinity));
  for (Index k = 0; k < prototypes_.rows; ++k) {
    fine_bias_[slot(k)] = 0;
    float* out = &fine_[tiled_position(slot(k), 0, width, kTileUnits)];
    for (Index j = 0; j < width; ++j) out[j * kTileUnits] = static_cast<float>(framed(k, j));
  }
  packed_.fine = fine_.data();
  packed_.fine_bias = fine_bias_.data();
}

void Codebook::pack_coarse() {
  const Index width = prototypes_.cols;
  const Index padded = packed_.groups * packed_.places;
  half_squares_.assign(padded, static_cast<float>(kInfinity));
  double longest = 0;
  for (Index k = 0; k < prototypes_.rows; ++k) {
    double sum = 0;
    for (Index j = 0; j < width; ++j) sum += square(framed(k, j));
    half_squares_[slot(k)] = static_cast<float>(sum / 2);
    longest = std::max(longest, sum);
  }
  packed_.radius = static_cast<float>(std::sqrt(longest));

  constexpr double magic = 0x1.8p52;  // Adding and subtracting it rounds to the nearest integer.
  const double gain = -simd::kCoarseLength / static_cast<double>(packed_.radius);
  const Index depth = divide_up(width, 2);
  coarse_.resize(padded * depth);
  double worst = 0;
  for (Index k = 0; k < prototypes_.rows; ++k) {
    std::int32_t* out = &coarse_[tiled_position(slot(k), 0, depth, kTileUnits)];
    double error = 0;
    for (Index j = 0; j < width; ++j) {
      const double value = framed(k, j) * gain;
      const double rounded = value + magic - magic;
      error += square(rounded - value);
      const std::uint32_t half = static_cast<std::uint16_t>(static_cast<std::int32_t>(rounded));
      out[j / 2 * kTileUnits] |= static_cast<std::int32_t>(half << (j % 2 * 16));
    }
    worst = std::max(worst, error);
  }
  packed_.coarse_error = static_cast<float>(std::sqrt(worst));
  packed_.coarse = coarse_.data();
  packed_.half_squares = half_squares_.data();
}

Buffer<double> in_tiles(MatrixView matrix, Index tile_items) {
  Buffer<double> tiles(round_up(matrix.rows, tile_items) * matrix.cols);
  for (Index k = 0; k < matrix.rows; ++k) {
    double* out = &tiles[tiled_position(k, 0, matrix.cols, tile_items)];
    for (Index j = 0; j < matrix.cols; ++j) out[j * tile_items] = matrix[k][j];
  }
  return tiles;
}

}  // namespace protosom
