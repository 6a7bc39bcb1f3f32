#pragma once
#include "protosom/nearest.hpp"
#include "simd/districts.hpp"
#include "support/buffer.hpp"

namespace protosom {

/// Prototypes made ready for searching. Threads share one.
class Codebook {
 public:
  /// Packs the prototypes for the filters, unless `rows` are too few to repay it.
  /// `order`, unless empty, lists the prototypes as they are to be packed. It changes no answer.
  Codebook(MatrixView prototypes, Metric metric, const Rows& rows, std::vector<Label> order = {});
  /// Likewise, and in districts too if that may pay. They serve a search for the best alone.
  Codebook(MatrixView prototypes, Metric metric, const Rows& rows, const Context& context);
  Codebook(const Codebook&) = delete;  // `packed_` points into the members.
  Codebook& operator=(const Codebook&) = delete;

  /// As the metric compares them.
  [[nodiscard]] const Matrix& prototypes() const { return prototypes_; }
  [[nodiscard]] Metric metric() const { return metric_; }

  [[nodiscard]] bool has_fine() const { return !fine_.empty(); }
  [[nodiscard]] bool has_coarse() const { return !coarse_.empty(); }
  [[nodiscard]] const simd::PackedPrototypes& packed() const { return packed_; }

  [[nodiscard]] bool has_districts() const { return !district_order_.empty(); }
  [[nodiscard]] const simd::PackedDistricts& districts() const { return districts_; }
  [[nodiscard]] Label in_slot(Index slot) const { return district_order_[slot]; }

  /// The prototype at a position of the packed table.
  [[nodiscard]] Label at(Index position) const {
    return order_.empty() ? static_cast<Label>(position) : order_[position];
  }
  [[nodiscard]] bool is_reordered() const { return !order_.empty(); }
  [[nodiscard]] Index band(Index k) const {
    return position(k) / packed_.places / packed_.band_groups;
  }

  /// A rough cost of reading and searching one row.
  [[nodiscard]] double cycles_per_row() const;

 private:
  bool choose_frame();
  void choose_sides();
  [[nodiscard]] Index position(Index k) const { return order_.empty() ? k : positions_[k]; }
  /// Where prototype k comes in the packed arrays.
  [[nodiscard]] Index slot(Index k) const;
  void pack_fine();
  void pack_coarse();
  void pack_districts(const Context& context);
  /// Writes minus a framed point as pairs of 16-bit integers, `stride` apart.
  void round_point(const double* point, std::int32_t* out, Index stride);
  /// Prototype k in the filters' frame.
  void frame(Index k, double* out) const;

  Matrix prototypes_;
  Metric metric_;
  std::vector<Label> order_;
  std::vector<Index> positions_;
  simd::PackedPrototypes packed_{};
  std::vector<double> center_;
  Buffer<float> fine_;
  Buffer<float> fine_bias_;
  Buffer<std::int32_t> coarse_;
  Buffer<float> half_squares_;

  simd::PackedDistricts districts_{};
  std::vector<Label> district_order_;
  Buffer<std::int32_t> district_units_, district_centers_;
  Buffer<float> district_half_squares_, district_radii_;
};

/// Where element j of item k lies when items are stored in tiles of depth x tile_items.
constexpr Index tiled_position(Index k, Index j, Index depth, Index tile_items) {
  return (k / tile_items * depth + j) * tile_items + k % tile_items;
}

/// The rows of a matrix in such tiles, padded with zeros.
[[nodiscard]] Buffer<double> in_tiles(MatrixView matrix, Index tile_items);

}  // namespace protosom
