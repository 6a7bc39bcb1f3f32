#include "quantize/codebook.hpp"

#include <algorithm>
#include <cmath>

#include "quantize/districts.hpp"
#include "quantize/metric.hpp"
#include "simd/products.hpp"
#include "support/arithmetic.hpp"
#include "support/borrowed.hpp"

namespace protosom {
namespace {

using simd::kDistrictUnits;
using simd::kTileSide;
using simd::kTileUnits;

constexpr Index kFewestRowsToPack = 8;
constexpr Index kWidestFiltered = 100'000;  // The filters' bounds take width * 2^-24 to be small.
constexpr double kSmallestExtent = 1e-120;  // Below it, the plain scan's squares underflow.
// With less to score, rounding the rows and the longer shortlists cost more than they save.
constexpr Index kNarrowestCoarse = 6;
constexpr Index kFewestCoarse = 32;
constexpr Index kFewestInDistricts = 192;
constexpr Index kMostInDistricts = 65'536;  // Slots take the low bits of a score.
constexpr Index kFewestRowsForDistricts = 8192;

double squared_length(const double* point, Index width) {
  return simd::kernels<simd::ProductKernels>().dot(point, point, width);
}

}  // namespace

Codebook::Codebook(MatrixView prototypes, Metric metric, const Rows& rows, std::vector<Label> order)
    : prototypes_(as_compared(prototypes, rows.width, metric)),
      metric_(metric),
      order_(std::move(order)),
      positions_(order_.size()) {
  require_table(rows);
  for (std::size_t position = 0; position < order_.size(); ++position)
    positions_[order_[position]] = position;
  choose_sides();
  if (rows.count < kFewestRowsToPack || rows.width > kWidestFiltered || !choose_frame()) return;
  packed_.width = rows.width;
  pack_fine();
  if (metric != Metric::manhattan && rows.width >= kNarrowestCoarse &&
      prototypes.rows >= kFewestCoarse)
    pack_coarse();
}

Codebook::Codebook(MatrixView prototypes, Metric metric, const Rows& rows, const Context& context)
    : Codebook(prototypes, metric, rows) {
  if (has_coarse() && rows.count >= kFewestRowsForDistricts &&
      prototypes.rows >= kFewestInDistricts && prototypes.rows <= kMostInDistricts)
    pack_districts(context);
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
  packed_.band_groups = round_up(divide_up(packed_.groups, simd::kBands), kTileSide);
}

Index Codebook::slot(Index k) const {
  const Index group = position(k) / packed_.places;
  const Index place = position(k) % packed_.places;
  const Index tile = (group / kTileSide * packed_.places + place) / kTileSide;
  return tile * kTileUnits + group % kTileSide * kTileSide + place % kTileSide;
}

void Codebook::frame(Index k, double* out) const {
  const double scale = packed_.scale;
  for (Index j = 0; j < prototypes_.cols; ++j) out[j] = (prototypes_[k][j] - center_[j]) * scale;
}

void Codebook::pack_fine() {
  const Index width = prototypes_.cols;
  const Index padded = packed_.groups * packed_.places;
  fine_.resize(padded * width);
  fine_bias_.assign(padded, static_cast<float>(kInfinity));
  std::vector<double> point(width);
  for (Index k = 0; k < prototypes_.rows; ++k) {
    frame(k, point.data());
    fine_bias_[slot(k)] = 0;
    float* out = &fine_[tiled_position(slot(k), 0, width, kTileUnits)];
    for (Index j = 0; j < width; ++j) out[j * kTileUnits] = static_cast<float>(point[j]);
  }
  packed_.fine = fine_.data();
  packed_.fine_bias = fine_bias_.data();
}

void Codebook::round_point(const double* point, std::int32_t* out, Index stride) {
  constexpr double magic = 0x1.8p52;  // Adding and subtracting it rounds to the nearest integer.
  const double gain = -simd::kCoarseLength / static_cast<double>(packed_.radius);
  double errors[2] = {};
  const auto half = [&](Index j) -> std::uint32_t {
    const double value = j < packed_.width ? point[j] * gain : 0;
    const double rounded = value + magic - magic;
    errors[j % 2] += square(rounded - value);
    return static_cast<std::uint16_t>(static_cast<std::int32_t>(rounded));
  };
  for (Index pair = 0; 2 * pair < packed_.width; ++pair)
    out[pair * stride] = static_cast<std::int32_t>(half(2 * pair) | half(2 * pair + 1) << 16);
  packed_.coarse_error =
      std::max(packed_.coarse_error, static_cast<float>(std::sqrt(errors[0] + errors[1])));
}

void Codebook::pack_coarse() {
  const Index width = prototypes_.cols;
  const Index padded = packed_.groups * packed_.places;
  half_squares_.assign(padded, static_cast<float>(kInfinity));
  std::vector<double> point(width);
  double longest = 0;
  for (Index k = 0; k < prototypes_.rows; ++k) {
    frame(k, point.data());
    const double sum = squared_length(point.data(), width);
    half_squares_[slot(k)] = static_cast<float>(sum / 2);
    longest = std::max(longest, sum);
  }
  packed_.radius = static_cast<float>(std::sqrt(longest));

  const Index depth = divide_up(width, 2);
  coarse_.resize(padded * depth);
  for (Index k = 0; k < prototypes_.rows; ++k) {
    frame(k, point.data());
    round_point(point.data(), &coarse_[tiled_position(slot(k), 0, depth, kTileUnits)], kTileUnits);
  }
  packed_.coarse = coarse_.data();
  packed_.half_squares = half_squares_.data();
}

void Codebook::pack_districts(const Context& context) {
  const Index width = prototypes_.cols;
  const Index depth = divide_up(width, 2);
  const Index count = divide_up(prototypes_.rows, kDistrictUnits);
  const Index n_slots = count * kDistrictUnits;
  const Index padded_count = round_up(count, kTileUnits);
  Matrix framed(prototypes_.rows, width);
  for (Index k = 0; k < framed.rows; ++k) frame(k, framed[k]);
  district_order_ = order_in_districts(framed, kDistrictUnits, context);
  district_units_.resize(n_slots * depth);
  district_centers_.resize(padded_count * depth);
  district_half_squares_.assign(n_slots + padded_count, static_cast<float>(kInfinity));

  std::vector<double> center(width);
  for (Index d = 0; d < count; ++d) {
    const Index begin = d * kDistrictUnits;
    const Index end = std::min(framed.rows, begin + kDistrictUnits);
    std::fill(center.begin(), center.end(), 0);
    for (Index at = begin; at < end; ++at) {
      const Index k = district_order_[at];
      district_half_squares_[at] = half_squares_[slot(k)];
      const std::int32_t* pairs = &coarse_[tiled_position(slot(k), 0, depth, kTileUnits)];
      std::int32_t* out = &district_units_[tiled_position(at, 0, depth, kDistrictUnits)];
      for (Index pair = 0; pair < depth; ++pair)
        out[pair * kDistrictUnits] = pairs[pair * kTileUnits];
      for (Index j = 0; j < width; ++j) center[j] += framed[k][j];
    }
    for (double& sum : center) sum /= static_cast<double>(end - begin);
    round_point(center.data(), &district_centers_[tiled_position(d, 0, depth, kTileUnits)],
                kTileUnits);
    district_half_squares_[n_slots + d] =
        static_cast<float>(squared_length(center.data(), width) / 2);

    double farthest = 0;
    for (Index at = begin; at < end; ++at) {
      double* offset = framed[district_order_[at]];
      for (Index j = 0; j < width; ++j) offset[j] -= center[j];
      farthest = std::max(farthest, squared_length(offset, width));
    }
    district_radii_.push_back(static_cast<float>(std::sqrt(farthest) * (1 + 1e-5)));
  }
  const auto slot_mask = static_cast<std::int32_t>((Index{2} << std::ilogb(n_slots - 1)) - 1);
  districts_ = {count,
                padded_count,
                slot_mask,
                district_units_.data(),
                district_half_squares_.data(),
                district_centers_.data(),
                district_radii_.data()};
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
